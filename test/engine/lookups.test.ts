import { expect, test } from "vitest";
import { inProcess } from "../support/in-process";

test("a look-up by a name that two objects have lists both, and picks neither", async () => {
  const { tf, mock } = await inProcess();
  const twins = [await mock.seed("vpcs", { name: "it" }), await mock.seed("vpcs", { name: "it" })];
  const text = await tf.configure({ "data.frostmoln_vpc.it": { name: "it" } }).fails("plan");
  for (const { id } of twins) expect(text).toContain(id);
});

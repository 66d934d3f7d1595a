// Two creates of one run that ask for the same thing, where one of them fails.
import { expect, test } from "vitest";
import { inProcess } from "../support/in-process";

const twins = (type, values) => ({ [`frostmoln_${type}.a`]: values, [`frostmoln_${type}.b`]: values });
const VPC = { name: "it", cidr: "10.0.0.0/16" };
const failed = (more) => ({ method: "POST", kind: "failOperation", ...more });
const idsIn = (tf) => Object.values(tf.instances()).map(({ attributes }) => attributes.id);

test("a lost create does not adopt what its twin was building before it failed", async () => {
  const { tf, mock } = await inProcess({ operationTime: 2000, readLag: 300 });
  tf.configure(twins("vpc", VPC));
  await mock.fault(failed(), { method: "POST", kind: "reset", afterEffect: true, skip: 1 });
  let creates = 0;
  // The second comes so late that its first list has only the twin's object.
  mock.intercept(async ({ method }, proceed) => {
    if (method === "POST" && creates++ === 1) await new Promise((resolve) => setTimeout(resolve, 500));
    return proceed();
  });
  await tf.fails("apply");
  expect(idsIn(tf)).toEqual((await mock.objects("vpcs")).map(({ id }) => id));
});

test.each([
  ["what its twin made", "security_group", { name: "it" }, [failed()]],
  ["what its twin left broken", "vpc", VPC, [failed(), failed({ leaveBehind: true })]],
])("a stored create that has failed does not share %s", async (_, type, values, faults) => {
  const { tf, mock, sleep } = await inProcess({ operationTime: 2000 });
  tf.configure(twins(type, values));
  await mock.fault(...faults, { path: "/operations/", kind: "status", status: 403, times: "always" });
  await tf.fails("apply");
  await mock.heal();
  await sleep(600_000);
  const { text } = await tf.run("apply", { refreshOnly: true });
  expect(text).toContain("The create request returned no ID");
  expect(new Set(idsIn(tf)).size).toBe(2);
});

test("a lost create does not adopt what its twin's unseen operation made", async () => {
  const { tf, mock, sleep } = await inProcess({ operationTime: 2000 });
  tf.configure(twins("vpc", VPC));
  await mock.fault(
    { method: "POST", kind: "html", status: 502 },
    { path: "/operations/", kind: "status", status: 403, times: "always" },
  );
  expect(await tf.fails("apply")).toContain("may have made one of these, but that is not certain");
  expect(idsIn(tf)).toEqual([expect.stringMatching(/^operation:/)]);
  await mock.heal();
  await sleep(600_000);
  await tf.apply({ refreshOnly: true });
  expect(idsIn(tf)).toEqual((await mock.objects("vpcs")).map(({ id }) => id));
});

// The long runs. The first fails when an example changes in a way that scripts/testacc must follow.
import { rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { sweepCommand, testaccCommand } from "../../scripts/testacc/commands";
import { configuration } from "../../scripts/testacc/configuration";
import { readExamples, whyLeftOut } from "../../scripts/testacc/examples";
import { generateInputs } from "../../scripts/testacc/inputs";
import { newRunPrefix } from "../../scripts/testacc/marks";
import { openWorkspace, readSchema } from "../../scripts/testacc/terraform";
import { account } from "./support";

/** A user's login and a registry, with which the most examples run. */
async function fullAccount() {
  const { mock, run, setup } = await account();
  await mock.seed("containerRegistries");
  const credentials = await mock.control("POST", "/logins", {});
  const login = join(setup.scratch, "fm.yaml");
  writeFileSync(login, JSON.stringify({ credentials }), { mode: 0o600 });
  Object.assign(setup.env, { FROSTMOLN_API_KEY: "", FROSTMOLN_CLI_CONFIG: login });
  const kindsLeft = async () => (await mock.everything()).map(({ kind }) => kind);
  return { run, setup, kindsLeft };
}

test("every example that is not left out passes", { timeout: 900_000 }, async () => {
  const { run, kindsLeft } = await fullAccount();
  const { status, report } = await run(testaccCommand);
  expect(report).toContain("failed: 0, not finished: 0, left out: 10");
  expect(status).toBe(0);
  expect(await kindsLeft()).toEqual(["containerRegistries"]);
});

test("the sweep deletes every example's objects, with no state", async () => {
  const { run, setup, kindsLeft } = await fullAccount();
  const { signal } = new AbortController();
  const examples = readExamples().filter((example) => !whyLeftOut(example, { usesApiKey: false, hasRegistry: true }));
  const options = { schema: await readSchema(setup, signal), runPrefix: newRunPrefix() };
  const workspace = openWorkspace(setup);
  workspace.configure({ ...(await generateInputs()), ...configuration(examples, options) });
  expect((await workspace.run("apply", ["-auto-approve"], signal)).errors).toEqual([]);

  const { status, log } = await run(sweepCommand);
  expect(status, log).toBe(0);
  expect(await kindsLeft()).toEqual(["containerRegistries"]);
});

test("a description that only the create drops is found before an update can send it again", async () => {
  const { run } = await account({ dropKeys: [{ key: "description", method: "POST" }] });
  const { status, report } = await run(testaccCommand, { SERVICES: "dns" });
  expect(report).toMatch(/^dns_zone (ok )?FAILED/m);
  expect(status).toBe(1);
});

test("a refused delete fails its own example, and the sweep finishes the job later", async () => {
  const { mock, run } = await account();
  await mock.fault({ method: "DELETE", path: "/zones/[^/]+$", kind: "status", status: 403, times: "always" });
  const { status, report, log } = await run(testaccCommand, { SERVICES: "dns" });
  rmSync(dirname(/kept in (.*)\.$/m.exec(log)[1]), { recursive: true });
  expect(report).toContain("dns_zone ok ok ok ok ok FAILED destroy: HTTP 403");
  expect(report).toContain("dns_record ok ok ok ok ok ok\n");
  expect(log).toContain("make sweep");
  expect(status).toBe(1);

  await mock.heal();
  expect((await run(sweepCommand)).status).toBe(0);
  expect(await mock.everything()).toEqual([]);
});

// What only the real Terraform can show about the framework, with types made for the purpose.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { bundle } from "../../scripts/bundle";
import { sandboxEnvironment } from "../../scripts/sandbox";
import { resource } from "../support/cloud";
import { scratchDirectory, workspace } from "../support/terraform";
import { toyProvider } from "./toy/provider";

const dist = scratchDirectory();
beforeAll(() => bundle(dist, "test/plugin/toy/main.ts", toyProvider));

const PATIENTLY = { timeout: 60_000 };
const TASK = "frostmoln_task.it";

function toy(...blocks) {
  const tf = workspace({ cli: "modern" });
  sandboxEnvironment(tf.home, { "frostmoln/frostmoln": dist });
  tf.configure(blocks.join("\n"));
  const log = join(tf.dir, "events.log");
  const events = (kind) =>
    (existsSync(log) ? readFileSync(log, "utf8") : "")
      .split("\n")
      .filter((line) => line.startsWith(`${kind} `))
      .map((line) => line.slice(kind.length + 1));
  return { tf, events };
}

/** A task that runs under a provider configuration which needs the lease, so that the lease is open meanwhile. */
const leasedTask = (behaviour, name = "key") => `
ephemeral "frostmoln_lease" "it" { name = "${name}" }
provider "frostmoln" {
  alias = "leased"
  token = ephemeral.frostmoln_lease.it.token
}
${resource(TASK, { behaviour }, "provider = frostmoln.leased")}`;

async function startWaiting() {
  const { tf, events } = toy(leasedTask("wait"));
  const run = tf.start("apply", "-auto-approve");
  onTestFinished(() => run.child.kill("SIGKILL"));
  await expect.poll(() => events("create"), PATIENTLY).toHaveLength(1);
  const pids = [events("open").at(-1), ...events("create")].map((line) => Number(line.split(" ")[1]));
  return { tf, events, run, pids };
}

/** An orphan that has ended stays a zombie where nothing collects it, as in some containers. */
const isRunning = (pid) =>
  /^[^Z]/.test(spawnSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" }).stdout.trim());

test("an ephemeral resource is validated, opened, renewed and closed, and is never stored", async () => {
  const { tf, events } = toy(leasedTask("pause"));
  await tf.apply();
  expect(events("configure")).toEqual(["key-60", "key-60"]);
  expect(events("open")).toHaveLength(2);
  expect(events("renew").slice(-2)).toEqual(["key 1", "key 2"]);
  expect(events("close")).toEqual(["key", "key"]);
  expect(tf.stateText()).not.toContain("key-60");

  tf.configure(leasedTask("pause", ""));
  expect(await tf.fails("validate")).toContain("Give it a name.");
});

test.each(["SIGINT", "SIGTERM"])("%s to the process group keeps the state, and closes what is open", async (signal) => {
  const { tf, events, run, pids } = await startWaiting();
  process.kill(-run.child.pid, signal);
  expect((await run.done).text).toContain("Terraform was interrupted");
  expect(tf.instances()[TASK]).toMatchObject({ status: "tainted", attributes: { id: "saved" } });
  expect(events("close")).toEqual(["key", "key"]);
  await expect.poll(() => pids.filter(isRunning), PATIENTLY).toEqual([]);
});

test("SIGTERM to a plugin alone closes what it has open, and stops its calls", async () => {
  const { tf, events, run, pids } = await startWaiting();
  process.kill(pids[0], "SIGTERM");
  await expect.poll(() => events("close"), PATIENTLY).toEqual(["key", "key"]);
  process.kill(pids[1], "SIGTERM");
  expect((await run.done).code).toBe(1);
  expect(tf.attributes(TASK).id).toBe("saved");
  expect(events("close")).toHaveLength(2);
});

test("when a hang-up ends Terraform, the plugin closes what is open and ends too", async () => {
  const { events, run, pids } = await startWaiting();
  expect(pids.filter(isRunning)).toEqual(pids);
  process.kill(-run.child.pid, "SIGHUP");
  await expect.poll(() => pids.filter(isRunning), PATIENTLY).toEqual([]);
  expect(events("close")).toEqual(["key", "key"]);
});

test("a close that never returns does not keep an orphaned plugin alive", async () => {
  const { tf, events } = toy(leasedTask("wait", "stuck"));
  const { child } = tf.start("plan");
  await expect.poll(() => events("configure"), PATIENTLY).toHaveLength(1);
  child.kill("SIGKILL");
  await expect.poll(() => isRunning(events("open")[0].split(" ")[1]), PATIENTLY).toBe(false);
});

test("an uncaught error reaches the user, and the call that hangs on it answers with what it saved", async () => {
  const { tf } = toy(resource(TASK, { behaviour: "crash" }));
  expect(await tf.fails("apply")).toMatch(/Error: Unexpected error in the provider .*JSON/);
  expect(tf.instances()[TASK]).toMatchObject({ status: "tainted", attributes: { id: "saved" } });
});

test("a moved block takes state from a declared source, and from no other", async () => {
  const { tf } = toy(resource(TASK, { behaviour: "north" }));
  await tf.apply();
  const moved = (from, to) => `moved {\nfrom = ${from}\nto = ${to}\n}\n`;
  const MACHINE = "frostmoln_machine.it";
  tf.configure(resource(MACHINE, { list: [{ zone: "north" }] }) + moved(TASK, MACHINE));
  expect((await tf.apply()).text).toContain("0 added, 0 changed, 0 destroyed");
  expect(tf.instances()[MACHINE]).toMatchObject({
    attributes: { list: [{ zone: "north", size: null }] },
    identity: { id: "machine" },
    private: btoa(JSON.stringify({ moved: btoa("0") })),
  });

  tf.configure(resource(TASK, { behaviour: "north" }) + moved(MACHINE, TASK));
  expect(await tf.fails("plan")).toContain("frostmoln_task takes state from no other type");
});

test("nested attributes keep their spelling of empty, and create-only ones replace from inside a collection", async () => {
  const [a, b] = [{ zone: "a", labels: [], limits: { paths: [] } }, { zone: "b" }];
  const unknown = { expression: "terraform_data.later.output" };
  const edits = {
    same: [[a, b], "no-op"],
    resized: [[{ ...a, size: 2 }, b], "update"],
    respelled: [[{ zone: "a" }, { ...b, labels: [], limits: {} }], "update"],
    added_without_zone: [[a, b, { size: 1 }], "update"],
    moved: [[a, { zone: "c" }], "replace"],
    added: [[a, b, { zone: "c" }], "replace"],
    removed: [[a], "replace"],
    emptied: [null, "replace"],
    unknown: [unknown, "replace"],
    reordered: [[b, a], "replace"],
  };
  const exceptions = {
    set_reordered: "no-op",
    fixed_resized: "replace",
    fixed_added_without_zone: "replace",
  };
  const cases = ["list", "set", "map", "fixed"].flatMap((kind) =>
    Object.entries(edits).map(([edit, [after, action]]) => {
      const name = `${kind}_${edit}`;
      const written = (disks) => (kind === "map" && Array.isArray(disks) ? { ...disks } : disks);
      const later = after === unknown ? { expression: `${unknown.expression}.${kind}` } : written(after);
      const block = (value) => resource(`frostmoln_machine.${name}`, { [kind]: value });
      return { name, before: block(written([a, b])), after: block(later), action: exceptions[name] ?? action };
    }),
  );
  const { tf } = toy(...cases.map(({ before }) => before));
  await tf.apply();

  const input = { list: [b], set: [b], map: { b }, fixed: [b] };
  tf.configure(resource("terraform_data.later", { input }) + cases.map(({ after }) => after).join(""));
  const { actions } = await tf.plan("-out=saved.tfplan");
  expect(cases.map(({ name }) => [name, actions[`frostmoln_machine.${name}`] ?? "no-op"])).toEqual(
    cases.map(({ name, action }) => [name, action]),
  );
  await tf.ok("apply", "saved.tfplan");
  await tf.expectEmptyPlan();
});

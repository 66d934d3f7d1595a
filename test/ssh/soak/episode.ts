// One life of a configuration on one host: rounds of edits and faults, and then a destroy.
import { readdirSync } from "node:fs";
import { waitAtMost } from "../../../src/runtime/abort";
import { seededRandom } from "../../support/in-process/random";
import { realTimeTerraform } from "../../support/sshd-in-process";
import { newConfiguration } from "./configuration";
import { armFaults } from "./faults";
import { newModel } from "./model";
import { newSharedPaths } from "./shared-paths";

const HANG_MS = 60_000;
let applies = 0;

/** `tally` counts the faults by kind. */
export async function runEpisode(host, seed, rounds, tally) {
  const random = seededRandom(seed);
  host.reset();
  const model = newModel(host, random);
  const configuration = newConfiguration(host, random);
  const shared = newSharedPaths(host, random);
  const tf = await realTimeTerraform();
  const { sshd, wire } = host;
  const diary = [];
  const struck = (kind, detail = "") => {
    tally[kind] = (tally[kind] ?? 0) + 1;
    diary.push(`  ${kind} ${detail}`);
  };
  /** Terraform has lost a create. It can only take that file back if it runs the same create again. */
  let mustRetry = false;
  /** Frozen connections of runs that were given up. */
  const latecomers = [];
  /** Whether commands of a broken run still wait at their gate. */
  let isHeld = false;

  async function run(command, options = {}) {
    // The provider remembers a failed login for a while. Another password that is never used makes it try again, as a new process would.
    const ssh = {
      user: sshd.user,
      private_key_path: sshd.key.path,
      agent: false,
      timeout: "30s",
      sudo_password: `${applies++}`,
    };
    tf.configure({ provider: { ssh }, ...configuration.blocks(), ...shared.resources() });
    const replace = configuration.replace.splice(0);
    const result = await waitAtMost(HANG_MS, tf.run(command, { replace, ...options }), () => {
      throw new Error(`terraform ${command} hangs.`);
    });
    // The provider's process would end here, and with it the shells that it keeps open.
    wire.cut();
    shared.notePlan(result);
    const actions = Object.entries(result.actions).map(([address, action]) => `${action} ${address.split(".")[1]}`);
    diary.push(`  ${command} ${JSON.stringify(options)}: ${actions.join(", ")} -> ${result.ok ? "ok" : "failed"}`);
    for (const line of [...result.errors, ...result.warnings].filter((each) => !/Cannot check|host key/.test(each)))
      diary.push(`    ${line.replace(/\s+/g, " ").replaceAll(sshd.home, "~").slice(0, 160)}`);
    return result;
  }

  /** Commands that an earlier round left at their gate go on a while after this run has begun. */
  function runOpeningGate(command, options = {}) {
    const opening = isHeld && setTimeout(() => host.openGate("command"), 1_500);
    return run(command, options).finally(() => clearTimeout(opening));
  }

  async function runWithoutFaults(command) {
    const result = await runOpeningGate(command);
    host.openGate("command");
    isHeld = false;
    if (!result.ok) throw new Error(`Without faults, ${command} failed: ${result.text}`);
    if (latecomers.length > 0) return result;
    await host.settle();
    model.checkAlways(result.warnings);
    shared.checkAlways();
    return result;
  }

  async function converge() {
    diary.push("without faults");
    const files = configuration.files();
    model.configure(files);
    // A purge leaves what no plan has named to the next apply.
    if (/left to purge/.test((await runWithoutFaults("apply")).text)) await runWithoutFaults("apply");
    mustRetry = false;
    for (const thaw of latecomers.splice(0)) thaw();
    await host.settle();
    model.checkAlways();
    shared.checkAlways();
    model.checkConverged(files, tf);
    shared.checkConverged();
    const { actions, changes, text } = await run("plan");
    const drift = Object.values(changes).flatMap(({ before }) => before?.drift ?? []);
    if (Object.keys(actions).length > 0 || text)
      throw new Error(`The plan after an apply without faults is not empty. ${text} ${drift}`);
  }

  async function anotherMachine() {
    const impostor = await host.impostor();
    wire.port = impostor.port;
    wire.cut();
    await host.settle();
    const [command, refresh] = [random.pick(["apply", "destroy"]), random.chance(0.7)];
    struck("another machine");
    await run(command, { refresh });
    wire.port = sshd.port;
    wire.cut();
    if (/Accepted/.test(impostor.log()))
      throw new Error("Broken rule: a resource acts only on its own machine. We logged in to another.");
  }

  async function round() {
    const edits = mustRetry ? [] : Array.from({ length: 1 + random.below(3) }, configuration.mutate);
    if (!mustRetry) edits.push(shared.mutate());
    diary.push(`${edits.join(", ") || "no edit"} => ${configuration.describe()}`);
    const files = configuration.files();
    model.configure(files);
    if (!isHeld && random.chance(0.08)) await anotherMachine();

    const refresh = mustRetry || random.chance(0.5);
    const before = tf.instances();
    const faults = await armFaults(
      { host, tf, model, shared, files, random, packets: (refresh ? 160 : 90) * (host.sftpOnly ? 3 : 1) },
      struck,
    );
    const result = await runOpeningGate("apply", { refresh });
    const { killed, losesOutput, thaw, givenUp, staysHeld } = await faults.end(result);
    isHeld = staysHeld && !isHeld && !thaw;
    if (!isHeld) host.openGate("command");
    // Terraform writes its state only now and then, so a kill may also lose what had succeeded.
    if (killed && random.chance(0.4)) {
      tf.setState(before);
      struck("lost state");
    }
    if (killed)
      mustRetry ||= Object.values(result.actions).some((action) => action === "create" || action === "replace");
    else if (result.ok && refresh && !losesOutput) mustRetry = false;

    // SFTP has no way to take back a request, so there the late ones arrive before the next apply.
    if (thaw && (host.sftpOnly || random.chance(0.3))) thaw();
    else if (thaw) latecomers.push(thaw);
    host.freeDisk();
    // Their sessions cannot end yet. The next apply comes at once, and the checks after it.
    if (latecomers.length > 0) return;
    await host.settle(isHeld ? 1 : 0);
    const snapshot = model.checkAlways(losesOutput ? undefined : result.warnings);
    shared.checkAlways();
    if (givenUp && snapshot.get(givenUp.path)?.text === givenUp.text) {
      throw new Error(`Broken rule: work that we gave up does nothing more. ${givenUp.path} was written after all.`);
    }
  }

  try {
    for (let edits = 0; edits < 4; edits++) configuration.mutate();
    diary.push(`start => ${configuration.describe()}`);
    await converge();
    for (let number = 1; number <= rounds; number++) {
      await round();
      if (number === rounds || latecomers.length > 0 || random.chance(mustRetry ? 0.3 : 0.1)) await converge();
    }
    await runWithoutFaults("destroy");
    model.checkDestroyed();
    shared.checkDestroyed();
    if (readdirSync(sshd.tmp).length > 0) throw new Error(`Left in the temporary directory: ${readdirSync(sshd.tmp)}`);
  } catch (error) {
    const store = [...host.snapshot().keys()].filter((path) => !path.includes("/backups/"));
    error.message += `\n\nSeed ${seed}, with ${host.sftpOnly ? "SFTP only" : "a shell"}:\n${diary.slice(-45).join("\n")}\n\nOn the host: ${store.join(" ")}`;
    throw error;
  } finally {
    for (const thaw of latecomers) thaw();
    for (const gate of ["validate", "on_change", "command"]) host.openGate(gate);
  }
}

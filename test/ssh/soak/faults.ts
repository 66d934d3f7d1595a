// The faults of one apply. Each is counted only when it strikes.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

export const FAULT_KINDS = [
  ...["cut", "stall", "slow link", "late packets", "interrupt", "kill", "lost state", "full disk"],
  ...["edit by hand", "edit during validate", "another machine", "edit of a shared file", "stray file"],
];
const GATES = ["validate", "on_change", "command"];

/** Arms faults for the next apply. `struck(kind, detail)` is told of each. Call `end` on the result after the apply. */
export async function armFaults({ host, tf, model, shared, files, random, packets }, struck) {
  const { wire } = host;
  const outcome = { killed: false, losesOutput: false, thaw: undefined, givenUp: undefined };
  const sometime = (action) => wire.after(1 + random.below(packets), action);
  const stalls = [];
  let watch;
  let isOver = false;

  const breaks = {
    cut() {
      wire.cut();
    },
    interrupt() {
      tf.interrupt();
    },
    kill() {
      outcome.killed = true;
      wire.cut();
      tf.kill();
    },
  };
  const strike = (kind, detail) => {
    // A run that has been told to end takes no more.
    if (isOver) return false;
    isOver = kind !== "cut";
    outcome.losesOutput = true;
    struck(kind, detail);
    breaks[kind]();
    return true;
  };

  for (let edits = random.below(4); edits > 0; edits--) {
    const done = model.meddle(files, tf);
    if (done) struck("edit by hand", done);
  }
  if (!host.sftpOnly) {
    if (random.chance(0.4)) struck("edit of a shared file", shared.editSharedFile());
    if (random.chance(0.4)) struck("stray file", shared.addStray());
  }
  const fillsDisk = host.canFill && random.chance(0.25);
  if (fillsDisk) host.fillDisk(random.pick([0, 4096, 8192, 20_000, 40_000]));
  if (!host.sftpOnly && !fillsDisk && random.chance(0.4)) sometime(() => struck("stray file", shared.addStray()));
  if (random.chance(0.25)) {
    sometime(() => {
      wire.delayMs = 5 + random.below(15);
      struck("slow link");
    });
  }
  for (let cuts = random.below(4); cuts > 0; cuts--) sometime(() => strike("cut"));
  if (random.chance(0.4)) {
    sometime(() => {
      stalls.push(sleep(50 + random.below(300)).then(wire.freeze()));
      struck("stall");
    });
  }
  const ending = random.pick(["interrupt", "kill", "kill", "late packets", "none", "none"]);
  if (ending === "late packets") {
    // The link freezes, the user gives up, and what was on its way arrives much later.
    sometime(() => {
      if (isOver) return;
      outcome.thaw = wire.freeze();
      struck("late packets");
      stalls.push(sleep(100).then(() => strike("kill") || outcome.thaw()));
    });
  } else if (ending !== "none") sometime(() => strike(ending));

  const gate = host.sftpOnly ? undefined : random.pick([...GATES, "validate"]);
  const atGate = random.pick([
    "cut",
    "interrupt",
    "kill",
    ...(gate === "validate" && !fillsDisk ? ["edit", "edit"] : []),
  ]);
  if (gate && !existsSync(host.at(`held-${gate}`))) {
    writeFileSync(host.at(`closed-${gate}`), "");
    watch = setInterval(() => {
      if (!existsSync(host.at(`reached-${gate}`))) return;
      clearInterval(watch);
      const staged = gate === "validate" && readFileSync(host.at("staged"), "utf8");
      const path = [...files].find(([, { text }]) => text === staged)?.[0];
      if (atGate === "edit") {
        const done = path && !outcome.losesOutput && model.meddle(files, tf, path, true);
        if (done) struck("edit during validate", done);
        host.openGate(gate);
      } else if (!strike(atGate, `in ${gate}`)) host.openGate(gate);
      else if (path && host.read(path) !== staged) outcome.givenUp = { path, text: staged };
    }, 10);
  }

  return {
    async end(result) {
      wire.disarm();
      clearInterval(watch);
      isOver = true;
      await Promise.all(stalls);
      if (fillsDisk && /No space|File too large|size limit|disk full|Failure/i.test(result.text)) struck("full disk");
      // Commands whose link broke may stay at their gate into the next apply, which must wait for them.
      const staysHeld = gate === "command" && existsSync(host.at("reached-command")) && atGate !== "interrupt";
      if (gate && !staysHeld) host.openGate(gate);
      return { ...outcome, staysHeld };
    },
  };
}

// One machine of the soak: a real sshd, its disk, and what the soak can do to both.
import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, rmSync, statfsSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { startSshd } from "../../support/sshd";
import { isRunning } from "../command-cases";
import { startWire } from "./wire";

/** With TMPFS=1, which needs root, each home is a small disk that really fills. Otherwise a file size limit stands in. */
const TMPFS = process.env.TMPFS === "1";

/** The file behind the one link in a home. A snapshot shows it under the link's name only. */
export const LINK_TARGET = "target";

/** The folder of shared-paths.ts, which checks it. A snapshot leaves it out, and the copies from it too. */
export const SHARED = "shared";

// A command that passes a closed gate takes it, and waits there until the soak lets it go.
const GATE = `cd "\${0%/*}"; mv "closed-$1" "held-$1" 2>/dev/null || exit 0
[ -z "$2" ] || cp "$2" staged; echo $$ > "reached-$1"
while [ -f "held-$1" ]; do sleep 0.03; done`;

export async function startHost(sftpOnly) {
  const sshd = await startSshd({ sftpOnly });
  const wire = await startWire(sshd.port);
  if (TMPFS) execFileSync("mount", ["-t", "tmpfs", "-o", "size=4m,mode=755", "tmpfs", sshd.home]);
  const [control, local] = ["control", "local"].map((name) => join(sshd.directory, name));
  const at = (name) => join(control, name);
  const limitSessions = (limit) => writeFileSync(at("rc"), `${limit}\necho $$ >> ${at("sessions")}`);
  let impostor;

  const host = {
    ...{ sshd, wire, sftpOnly, local, at },
    canFill: TMPFS || !sftpOnly,
    reset() {
      for (const path of [control, local, ...readdirSync(sshd.home).map((name) => join(sshd.home, name))]) {
        rmSync(path, { recursive: true, force: true });
      }
      for (const path of [control, local]) mkdirSync(path);
      writeFileSync(at("gate"), GATE);
      writeFileSync(at("sessions"), "");
      limitSessions("");
      writeFileSync(join(sshd.home, ".rc"), `. ${at("rc")}`);
    },
    /** A shell command that waits here if the gate is closed. */
    gate: (name, file = "") => `[ ! -f ${at(`closed-${name}`)} ] || sh ${at("gate")} ${name} ${file}`,
    openGate(name) {
      for (const state of ["closed", "held", "reached"]) rmSync(at(`${state}-${name}`), { force: true });
    },
    fillDisk(leftBytes) {
      if (!TMPFS) return limitSessions(`ulimit -f ${8 + Math.floor(leftBytes / 512)}`);
      const { bavail, bsize } = statfsSync(sshd.home);
      writeFileSync(join(sshd.home, ".filler"), Buffer.alloc(Math.max(0, bavail * bsize - leftBytes)));
    },
    freeDisk() {
      limitSessions("");
      rmSync(join(sshd.home, ".filler"), { force: true });
    },
    /** Another machine, which takes the same login. */
    async impostor() {
      impostor ??= await startSshd({ key: sshd.key, sftpOnly });
      return impostor;
    },
    /** Waits until nothing of an earlier run is at work, apart from this many sessions. */
    async settle(waiting = 0) {
      const sessions = () =>
        readFileSync(at("sessions"), "utf8").split("\n").filter(Boolean).map(Number).filter(isRunning);
      for (let waited = 0, calm = 0; calm < 2; waited += 15) {
        calm = wire.isClosing() || sessions().length > waiting ? 0 : calm + 1;
        if (waited > 30_000) throw new Error(`Sessions go on running on the host: ${sessions()}`);
        await sleep(15);
      }
      writeFileSync(at("sessions"), [...sessions(), ""].join("\n"));
    },
    /** Each path in the home, with its mode and, for a file, its text. A link counts as what it leads to. */
    snapshot: () => walk(sshd.home),
    /** One file's text, if it is there. Unlike a snapshot, this is safe while the provider is at work. */
    read(path) {
      try {
        return readFileSync(join(sshd.home, path), "utf8");
      } catch {
        return undefined;
      }
    },
    async stop() {
      await wire.stop();
      if (TMPFS) execFileSync("umount", ["--lazy", sshd.home]);
      await Promise.all([sshd.stop(), impostor?.stop()]);
    },
  };
  return host;
}

function walk(root, prefix = "", found = new Map()) {
  for (const name of readdirSync(join(root, prefix))) {
    const path = prefix + name;
    if (path === ".rc" || path === ".filler" || path === LINK_TARGET || name === SHARED) continue;
    const stats = statSync(join(root, path));
    const text = stats.isDirectory() ? undefined : readFileSync(join(root, path), "utf8");
    found.set(path, { mode: stats.mode & 0o7777, text });
    if (stats.isDirectory()) walk(root, `${path}/`, found);
  }
  return found;
}

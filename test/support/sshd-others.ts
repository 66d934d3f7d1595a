// Servers and tools other than OpenSSH and GNU's. They come from .ci/install-ssh-tools, and need root.
import { execFileSync, spawn } from "node:child_process";
import { chmodSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { findProgram } from "../../scripts/tools/sshd";
import { end, freePort, type Sshd, startSshd } from "./sshd";

export const SUDO_LOGIN = "frostmoln-sudo";
export const PLAIN_LOGIN = "frostmoln-plain";

export function needed(name: string): string {
  const path = findProgram(name);
  if (!path) throw new Error(`${name} is missing. Run .ci/install-ssh-tools as root.`);
  return path;
}

/** A server whose sessions have nothing on their PATH but these programs. */
async function startWith(programs: Record<string, string>): Promise<Sshd> {
  const path = mkdtempSync(join(tmpdir(), "tools-"));
  chmodSync(path, 0o755);
  for (const [name, program] of Object.entries(programs)) symlinkSync(program, join(path, name));
  const sshd = await startSshd({ path, user: PLAIN_LOGIN });
  return { ...sshd, stop: () => sshd.stop().then(() => rmSync(path, { recursive: true })) };
}

export function startBusyBox(): Promise<Sshd> {
  const busybox = needed("busybox");
  const applets = String(execFileSync(busybox, ["--list"]))
    .trim()
    .split("\n");
  return startWith(Object.fromEntries(applets.map((name) => [name, busybox])));
}

/** As near to a BSD as Linux gets: its tar, no sha256sum, and no program that we do not say we need. */
export function startBsdLike(): Promise<Sshd> {
  const same = "cat chmod chown cp dd find head id ln ls mkdir mkfifo mv readlink rm rmdir shasum sleep wc".split(" ");
  const programs = Object.fromEntries(same.map((name) => [name, needed(name)]));
  return startWith({ ...programs, tar: needed("bsdtar"), sh: needed("bash") });
}

/** Dropbear reads keys only from the login's real home, so it gets a login of its own. */
export async function startDropbear(): Promise<Sshd> {
  const files = await startSshd();
  await files.halt();
  const login = throwawayLogin(files.home);
  mkdirSync(join(files.home, ".ssh"));
  writeFileSync(join(files.home, ".ssh/authorized_keys"), files.key.publicKey);
  execFileSync("chown", ["-R", `${login.user}:`, files.home, files.tmp]);
  const hostKey = join(files.directory, "dropbear-key");
  execFileSync(needed("dropbearkey"), ["-t", "ed25519", "-f", hostKey], { stdio: "ignore" });
  const port = await freePort();
  const session = `exec /bin/sh ${join(files.directory, "session")}`;
  const pid = join(files.directory, "pid");
  const args = ["-F", "-E", "-s", "-r", hostKey, "-p", `127.0.0.1:${port}`, "-P", pid, "-c", session];
  const server = spawn(needed("dropbear"), args);
  await new Promise((listening, failed) => {
    let log = "";
    server.stderr.on("data", (chunk) => {
      log += chunk;
      if (log.includes("Not backgrounding")) listening(undefined);
    });
    server.once("close", () => failed(new Error(`Dropbear did not start:\n${log}`)));
  });
  const stop = () => end(server).then(login.remove).then(files.stop);
  return { ...files, port, user: login.user, stop };
}

export function throwawayLogin(home: string, password?: string): { user: string; remove(): void } {
  const user = `frostmoln-${Math.random().toString(36).slice(2, 10)}`;
  execFileSync(needed("useradd"), ["--no-create-home", "-U", "-d", home, "-s", "/bin/sh", "-p", "*", user]);
  if (password) execFileSync(needed("chpasswd"), ["-c", "SHA512"], { input: `${user}:${password}\n` });
  return { user, remove: () => execFileSync(needed("userdel"), ["--force", user], { stdio: "ignore" }) };
}

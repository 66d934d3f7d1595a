// Finds OpenSSH's server and key tools, or installs them under .tools/.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { TOOLS } from "../paths";
import { fromCondaForge, onPath } from "./conda";

export interface OpenSsh {
  /** The path of sshd, ssh, ssh-keygen, ssh-agent or ssh-add. */
  program(name: string): string;
  /** What the programs need in their environment, and sshd in its configuration, to run from where they are. */
  env: Record<string, string>;
  config: string[];
}

const PROGRAMS = ["sshd", "ssh", "ssh-keygen", "ssh-agent", "ssh-add"];
const HOME = join(TOOLS, "openssh");
const READY = join(HOME, ".installed");
const SYSTEM = [...(process.env.PATH ?? "").split(delimiter), "/usr/sbin", "/usr/local/sbin", "/sbin"];

export function findProgram(name: string, directories = SYSTEM): string | undefined {
  return directories.map((directory) => resolve(directory, name)).find((path) => existsSync(path));
}

export async function openSsh(): Promise<OpenSsh> {
  const onSystem = PROGRAMS.every((name) => findProgram(name));
  if (!onSystem && !existsSync(READY)) await exclusively(() => existsSync(READY) || install());
  if (process.getuid?.() === 0) await exclusively(prepareForRoot);
  if (onSystem) return { program: (name) => findProgram(name) ?? name, env: {}, config: [] };

  const inHome = (...paths: string[]) => paths.map((path) => join(HOME, path)).filter((path) => existsSync(path));
  // Debian's programs are not built for this place: they are told where their libraries and sshd's other parts are.
  const libraries = inHome("lib", "usr/lib").flatMap((directory) =>
    readdirSync(directory)
      .filter((name) => name.includes("-linux-gnu"))
      .map((name) => join(directory, name)),
  );
  return {
    program: (name) => findProgram(name, inHome("bin", "usr/bin", "usr/sbin")) ?? name,
    env: libraries.length > 0 ? { LD_LIBRARY_PATH: libraries.join(delimiter) } : {},
    config: [
      ...inHome("usr/lib/openssh/sshd-session").map((path) => `SshdSessionPath "${path}"`),
      ...inHome("usr/lib/openssh/sshd-auth").map((path) => `SshdAuthPath "${path}"`),
    ],
  };
}

function install(): void {
  let cause = "There is no micromamba, conda or apt-get to install them with.";
  for (const installer of [() => fromCondaForge("openssh", "openssh"), fromDebian]) {
    try {
      if (installer()) return;
    } catch (error) {
      cause = String(error);
    }
  }
  throw new Error(
    "The tests and the demo need OpenSSH's sshd, ssh and ssh-keygen. Install them (often the package openssh-server; " +
      `the service need not run), or install micromamba, and try again.\n${cause}`,
  );
}

/** Unpacks the packages, and whichever of their dependencies the machine lacks. That needs no root. */
function fromDebian(): boolean {
  const apt = onPath("apt-get");
  if (!apt) return false;
  console.error("Unpacking Debian's OpenSSH into .tools/openssh");
  rmSync(HOME, { recursive: true, force: true });
  const [lists, cache] = [join(HOME, "apt/lists"), join(HOME, "apt/cache")];
  const archives = join(cache, "archives");
  for (const directory of [lists, archives]) mkdirSync(join(directory, "partial"), { recursive: true });
  const settings = [`Dir::State::Lists=${lists}`, `Dir::Cache=${cache}`, "Debug::NoLocking=1"];
  const run = (...args: string[]) =>
    execFileSync(apt, ["-qq", ...settings.flatMap((setting) => ["-o", setting]), ...args], { stdio: "pipe" });
  run("update");
  run("install", "--download-only", "--reinstall", "--no-install-recommends", "openssh-server", "openssh-client");
  for (const name of readdirSync(archives).filter((name) => name.endsWith(".deb"))) {
    execFileSync("dpkg-deb", ["-x", join(archives, name), HOME]);
  }
  rmSync(join(HOME, "apt"), { recursive: true });
  writeFileSync(READY, "");
  return true;
}

/** Only when run by root does sshd need the account and the empty directory that its package would have made. */
function prepareForRoot(): void {
  if (process.platform !== "linux") return;
  for (const directory of ["/run/sshd", "/var/empty"]) mkdirSync(directory, { recursive: true, mode: 0o755 });
  execFileSync("sh", ["-c", "id sshd >/dev/null 2>&1 || useradd --system -d /run/sshd -s /usr/sbin/nologin sshd"], {
    env: { PATH: SYSTEM.join(delimiter) },
  });
}

/** Test files start side by side, and only one of them may install. */
async function exclusively(work: () => unknown): Promise<void> {
  const lock = `${HOME}.lock`;
  mkdirSync(TOOLS, { recursive: true });
  for (;;) {
    try {
      writeFileSync(lock, "", { flag: "wx" });
      break;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
      const since = statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
      if (Date.now() - since > 100_000) rmSync(lock, { force: true });
      await sleep(50);
    }
  }
  try {
    work();
  } finally {
    rmSync(lock, { force: true });
  }
}

// Asks OpenSSH what a client config says about one host.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { stat } from "node:fs/promises";
import { resolve } from "node:path";
import { text } from "node:stream/consumers";
import { abandonOnAbort } from "../../runtime/abort";
import { codeOf } from "../../runtime/errors";
import { localPath } from "../local-path";
import { tail } from "../tail";
import { type Destination, type HostConfig, parseHostConfig } from "./host-config";
import { unreadable } from "./text-file";

/** A `Match exec` may wait for a login in a browser. */
const LIMIT_MS = 120_000;
/** OpenSSH refuses these since 9.6. Older versions hand them to a shell in `Match exec`. */
const SHELL_CHARACTERS = { host: /['`"$\\;&<>|(){},\s\p{Cc}]/u, user: /['`";&<>|(){}\p{Cc}]|\s-|\\$/u };

const answers = new Map<string, Promise<HostConfig>>();

/** Runs `ssh -G` once for each host. It asks again if the file was rewritten, or the machine has another `id`. */
export async function readHostConfig(file: string, destination: Destination, id?: string): Promise<HostConfig> {
  const path = resolve(localPath(file));
  const stats = await stat(path).catch((error) => Promise.reject(unreadable(file, "the ssh config", error)));
  if (stats.isDirectory()) throw unreadable(file, "the ssh config", "it is a directory");
  const { host, user, port } = destination;
  const key = JSON.stringify([path, stats.mtimeMs, stats.size, host, user, port, id]);
  const answer = answers.get(key) ?? askSsh(path, destination).then(parseHostConfig);
  answers.set(key, answer);
  return answer.catch((error) => {
    answers.delete(key);
    throw error;
  });
}

async function askSsh(path: string, { host, user, port }: Destination): Promise<string> {
  const unsafe = SHELL_CHARACTERS.host.test(host) ? host : SHELL_CHARACTERS.user.test(user ?? "") ? user : undefined;
  if (unsafe) throw new Error(`${JSON.stringify(unsafe)} cannot be looked up in an ssh config: it holds shell syntax.`);
  const login = [...(user ? ["-l", user] : []), ...(port ? ["-p", String(port)] : [])];
  const ssh = spawn("ssh", ["-G", "-T", "-F", path, ...login, "--", host], {
    stdio: ["ignore", "pipe", "pipe"],
    timeout: LIMIT_MS,
    windowsHide: true,
  });
  const stderr = tail(1_048_576);
  ssh.stderr.on("data", stderr.push);
  const closed = new Promise((done) => ssh.once("close", done));
  const [[status], output] = await Promise.all([once(ssh, "exit"), text(ssh.stdout)]).catch((error) => {
    if (codeOf(error) !== "ENOENT") throw error;
    throw new Error("config_file needs OpenSSH's ssh program, which is not on the PATH.");
  });
  if (status === 0) return output;
  // A program that `Match exec` left running can keep stderr open.
  await abandonOnAbort(AbortSignal.timeout(1_000), closed).catch(() => {});
  const cause = ssh.killed ? `it did not finish within ${LIMIT_MS / 1000} s` : firstComplaint(stderr.text());
  throw new Error(`ssh cannot look up ${host} in ${path}: ${cause}.`);
}

/** Only the first, since ssh quotes every line of a file that is no config, such as a private key. */
function firstComplaint(stderr: string): string {
  const lines = stderr.split(/\r?\n/).filter((line) => line && !/(Deprecated|Unsupported) option/.test(line));
  const line = (lines[0] ?? "it failed without a message").replace(/\.$/, "");
  return /\\357\\273\\277|\\377\\376/.test(line) ? `${line}. Save the file as UTF-8 without a byte-order mark` : line;
}

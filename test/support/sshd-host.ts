// The runner's view of a test server, and shorthands for what tests do there.
import { setMaxListeners } from "node:events";
import { lstatSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, readlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type RunOptions, run } from "../../src/ssh/commands/run";
import { inlineScript } from "../../src/ssh/commands/script";
import { scanSource } from "../../src/ssh/files/source";
import { type SyncOptions, sync } from "../../src/ssh/files/sync";
import { type ConnectOptions, connect, type Host } from "../../src/ssh/host";
import type { SshTarget } from "../../src/ssh/settings";
import type { Sshd } from "./sshd";

export const never = new AbortController().signal;
setMaxListeners(0, never);

export function targetOf(sshd: Sshd, overrides: Partial<SshTarget> = {}): SshTarget {
  const credentials = { user: sshd.user, privateKey: sshd.key.privateKey };
  return { host: sshd.host, port: sshd.port, credentials, ...overrides };
}

export const reach = (target: SshTarget, options: Partial<ConnectOptions> = {}): Promise<Host> =>
  connect(target, { signal: never, timeoutMs: 20_000, waitForBoot: false, ...options });

/** Runs commands, and returns their output. */
export async function output(host: Host, commands: string[], options: Partial<RunOptions> = {}): Promise<string> {
  const chunks: Buffer[] = [];
  await run(host, inlineScript(commands), { sudo: false, environment: {}, stdout: (c) => chunks.push(c), ...options });
  return String(Buffer.concat(chunks));
}

/** Copies a local path, and returns the entries. */
export async function copy(host: Host, from: string, destination: string, options: Partial<SyncOptions> = {}) {
  const source = await scanSource(from, never);
  return (await sync(host, { source, destination, previous: [], sudo: false, ...options })).entries;
}

/** A new folder with these files in it. */
export function folder(parent: string, files: Record<string, string | Buffer> = {}): string {
  const root = mkdtempSync(join(parent, "t"));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), content);
  }
  return root;
}

/** All under a folder but our store: a file as its mode and text, a directory as its mode, a link as its target. */
export function listing(root: string, prefix = ""): Record<string, string> {
  const entries = readdirSync(root).flatMap((name): [string, string][] => {
    if (name === ".frostmoln") return [];
    const path = join(root, name);
    const stats = lstatSync(path);
    const mode = (stats.mode & 0o7777).toString(8);
    if (stats.isSymbolicLink()) return [[prefix + name, `-> ${readlinkSync(path)}`]];
    if (stats.isFIFO()) return [[prefix + name, "pipe"]];
    if (stats.isFile()) return [[prefix + name, `${mode} ${readFileSync(path, "utf8")}`]];
    return [[`${prefix}${name}/`, mode], ...Object.entries(listing(path, `${prefix}${name}/`))];
  });
  return Object.fromEntries(entries);
}

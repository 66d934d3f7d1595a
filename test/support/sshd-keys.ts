// Keys, certificates and an agent, all made by OpenSSH's own tools.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { delimiter, dirname } from "node:path";
import { promisify } from "node:util";
import { onPath } from "../../scripts/tools/conda";
import { openSsh } from "../../scripts/tools/sshd";

export interface KeyPair {
  /** The private key's file. */
  path: string;
  privateKey: string;
  publicKey: string;
  fingerprint: string;
}

// The provider looks for `ssh` on the PATH, and this machine may have only the one that the tests installed.
const tools = openSsh().then((ssh) => {
  if (!onPath("ssh")) process.env.PATH += delimiter + dirname(ssh.program("ssh"));
  return ssh;
});

export async function sshTool(name: string, args: string[], env = {}): Promise<string> {
  const ssh = await tools;
  return (await promisify(execFile)(ssh.program(name), args, { env: { ...ssh.env, ...env } })).stdout;
}

export async function generateKey(path: string, kind = "ed25519", args: string[] = []): Promise<KeyPair> {
  const bits = kind === "rsa" ? ["-b", "2048"] : [];
  const printed = await sshTool("ssh-keygen", ["-t", kind, ...bits, "-N", "", "-C", "test", "-f", path, ...args]);
  return {
    path,
    privateKey: readFileSync(path, "utf8"),
    publicKey: readFileSync(`${path}.pub`, "utf8"),
    fingerprint: /SHA256:\S+/.exec(printed)?.[0] ?? "",
  };
}

/** Signs a key for a login, and returns the certificate's text. */
export async function certify(key: KeyPair, authority: KeyPair, user: string): Promise<string> {
  await sshTool("ssh-keygen", ["-s", authority.path, "-I", "test", "-n", user, `${key.path}.pub`]);
  return readFileSync(`${key.path}-cert.pub`, "utf8");
}

/** An agent that holds the keys, and the certificates that lie beside them. */
export async function startAgent(socket: string, keys: KeyPair[]): Promise<{ socket: string; stop(): void }> {
  const ssh = await tools;
  const agent = spawn(ssh.program("ssh-agent"), ["-D", "-a", socket], { env: ssh.env });
  await once(agent.stdout, "data");
  await sshTool(
    "ssh-add",
    keys.map(({ path }) => path),
    { SSH_AUTH_SOCK: socket },
  );
  return { socket, stop: () => agent.kill() };
}

// A real OpenSSH server on loopback, with its own keys, configuration and home directory in a temporary folder.
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { openSsh } from "../../scripts/tools/sshd";
import { generateKey, type KeyPair } from "./sshd-keys";

export interface SshdOptions {
  /** The login. Another than the current user needs root. */
  user?: string;
  /** The kinds of host key, by default just Ed25519. */
  hostKeys?: ("ed25519" | "ecdsa" | "rsa")[];
  /** Lines of sshd_config, which win over the harness's own. */
  config?: string[];
  sftpOnly?: boolean;
  /** The sessions' PATH. */
  path?: string;
  /** A port to listen on, to stand in for a server that was there before. */
  port?: number;
  /** The login's key, to stand in for a server that was there before. */
  key?: KeyPair;
}

export interface Sshd {
  host: string;
  port: number;
  user: string;
  key: KeyPair;
  hostKeys: KeyPair[];
  /** The sessions' HOME and working directory. They source `.rc` there, as a shell does its start-up file. */
  home: string;
  /** The sessions' TMPDIR. */
  tmp: string;
  /** A folder that is removed with the server. */
  directory: string;
  authorize(publicKey: string): void;
  log(): string;
  /** Stops listening, and keeps the files. */
  halt(): Promise<void>;
  stop(): Promise<void>;
}

export async function startSshd(options: SshdOptions = {}): Promise<Sshd> {
  const ssh = await openSsh();
  const { user = userInfo().username, path = "/usr/local/bin:/usr/bin:/bin" } = options;
  const directory = realpathSync(mkdtempSync(join(tmpdir(), "sshd-")));
  const at = (name: string) => join(directory, name);
  const [home, tmp] = [at("home"), at("tmp")];
  chmodSync(directory, 0o755);
  for (const folder of [home, tmp]) mkdirSync(folder);
  if (options.user) execFileSync("chown", [`${user}:`, home, tmp]);

  const key = options.key ?? (await generateKey(at("login")));
  const kinds = options.hostKeys ?? ["ed25519"];
  const hostKeys = await Promise.all(kinds.map((kind) => generateKey(at(`host-${kind}`), kind)));
  const authorize = (line: string) => writeFileSync(at("authorized_keys"), `${line.trim()}\n`, { flag: "a" });
  authorize(key.publicKey);
  writeFileSync(
    at("session"),
    `umask 022; export PATH='${path}' TMPDIR='${tmp}'; cd; [ ! -f .rc ] || . ./.rc; exec sh -c "$SSH_ORIGINAL_COMMAND"`,
  );
  const config = [
    ...(options.config ?? []),
    ...ssh.config,
    ...hostKeys.map(({ path }) => `HostKey "${path}"`),
    `AuthorizedKeysFile "${at("authorized_keys")}"`,
    `AllowUsers ${user}`,
    `SetEnv "HOME=${home}"`,
    ...(options.sftpOnly ? ["Subsystem sftp internal-sftp", `ForceCommand internal-sftp -u 022 -d ${home}`] : []),
    `ForceCommand exec /bin/sh '${at("session")}'`,
    "ListenAddress 127.0.0.1",
    "PidFile none",
    "StrictModes no",
    "PermitUserRC no",
    "PasswordAuthentication no",
    "KbdInteractiveAuthentication no",
    "LogLevel VERBOSE",
  ];
  writeFileSync(at("sshd_config"), config.join("\n"));
  // Newer servers lock out an address after some failed logins, and all the tests share one address.
  const args = ["-D", "-f", at("sshd_config"), "-E", at("log")];
  const penalties = ["-o", "PerSourcePenalties=no"];
  const [known] = await once(spawn(ssh.program("sshd"), ["-t", ...args, ...penalties], { env: ssh.env }), "exit");
  const log = () => readFileSync(at("log"), "utf8");

  const { server, port } = await listen(options.port, log, (port) => {
    writeFileSync(at("log"), "");
    const all = [...args, "-p", String(port), ...(known === 0 ? penalties : [])];
    return spawn(ssh.program("sshd"), all, { env: ssh.env, stdio: "ignore" });
  });
  const halt = () => end(server);
  const stop = async () => {
    await halt();
    execFileSync("chmod", ["-R", "u+rwX", directory]);
    rmSync(directory, { recursive: true, force: true });
  };
  return { host: "127.0.0.1", port, user, key, hostKeys, home, tmp, directory, authorize, log, halt, stop };
}

/** A server that gives the login SFTP and no shell. */
export async function startSftpOnly(options: SshdOptions = {}): Promise<Sshd> {
  return startSshd({ ...options, sftpOnly: true });
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** Another process may take a free port before the server does, so there are a few tries. */
async function listen(wanted: number | undefined, log: () => string, start: (port: number) => ChildProcess) {
  for (let tries = 0; tries < 3; tries++) {
    const port = wanted ?? (await freePort());
    const server = start(port);
    const kill = () => server.kill();
    process.once("exit", kill);
    server.once("exit", () => process.off("exit", kill));
    while (server.exitCode === null && server.signalCode === null) {
      if (log().includes("Server listening")) return { server, port };
      await new Promise((resolve) => setTimeout(resolve, 10));
    }
  }
  throw new Error(`sshd did not start:\n${log()}`);
}

export async function end(child: ChildProcess): Promise<void> {
  if (child.exitCode === null && child.signalCode === null && child.kill()) await once(child, "exit");
}

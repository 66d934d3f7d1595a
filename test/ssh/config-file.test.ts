import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { readHostConfig } from "../../src/ssh/connect/config-file";
import { lookUpHost } from "../../src/ssh/connect/known-hosts";
import { matchesWildcard } from "../../src/ssh/connect/patterns";
import { freePort } from "../support/sshd";
import { output } from "../support/sshd-host";
import { certify, generateKey, sshTool, startAgent } from "../support/sshd-keys";
import { beside, NETCAT, owned, server, session } from "../support/sshd-session";
import { login } from "../support/sshd-terraform";
import { scratchDirectory } from "../support/terraform";

const section = (alias, { host, port, user, key }, ...more) =>
  [`Host ${alias}`, `HostName ${host}`, `Port ${port}`, `User ${user}`, `IdentityFile "${key.path}"`, ...more, ""].join(
    "\n  ",
  );
const homeOf = async (opening) => (await output((await opening).host, ["pwd"])).trim();
const asWindowsSaves = (text) => `\uFEFF${text.replaceAll("\n", " \r\n\r\n")}`;

/** A new home directory with these files in ~/.ssh. */
function sshFolder(files) {
  const home = scratchDirectory();
  mkdirSync(join(home, ".ssh/conf.d"), { recursive: true });
  for (const [name, text] of Object.entries(files)) writeFileSync(join(home, ".ssh", name), text);
  vi.stubEnv("HOME", home);
  onTestFinished(() => void vi.unstubAllEnvs());
  return join(home, ".ssh");
}

describe("config_file", () => {
  const CONFIG = `# Work
Host web? !web9
  HostName=%h.example.test # in the office
  Include ~/.ssh/conf.d/*.conf missing
  Port 2200
Host db "db two"
  ProxyCommand sh -c 'exec nc "$0" --mode=a  "b c"' %h
  ProxyJump ignored
Match host *.example.test !user root
  ProxyJump a@one:2201,ssh://[::1],three
Match originalhost elsewhere exec "true"
  Port 1
Match exec "true"
  ForwardAgent yes
Host *
  SomethingNew "unbalanced
  User fallback
  IdentityFile "~/my keys/%r"
`;
  const INCLUDED = {
    "conf.d/b.conf": "User second\nHost other\nPort 1\n",
    "conf.d/a.conf": "User first\nIdentityFile a\n",
  };

  test.each([
    ["clean", (text) => text],
    ["with CRLF and a BOM", asWindowsSaves],
    ["in other letter case", (text) => text.replace(/^\s*\w+|web\?/gm, (word) => word.toUpperCase())],
  ])("%s, it reads as OpenSSH reads it", async (_, save) => {
    sshFolder(
      Object.fromEntries(Object.entries({ config: CONFIG, ...INCLUDED }).map(([name, text]) => [name, save(text)])),
    );
    const read = (alias) => readHostConfig("~/.ssh/config", alias);
    expect(await read("web1")).toEqual({
      hostName: "web1.example.test",
      user: "first",
      port: 2200,
      identityFiles: ["a", "~/my keys/%r"],
      jumps: [{ user: "a", host: "one", port: 2201 }, { host: "::1" }, { host: "three" }],
    });
    const rest = { user: "fallback", identityFiles: ["~/my keys/%r"], jumps: [] };
    for (const alias of ["web", "web9", "web10"]) expect(await read(alias)).toEqual(rest);
    expect(await read("db")).toEqual({ ...rest, proxyCommand: `sh -c 'exec nc "$0" --mode=a  "b c"' %h` });
  });

  test.each([
    ["Port ssh", /config, line 1: "ssh" is not a port/],
    ["\nUser\nPort 22", /line 2: User lacks a value/],
    ['Match exec "true"\nUser x', /line 1: "Match exec" is not supported/],
    ["Include config", /include each other without end/],
    ["ProxyJump jump", /form a loop/],
    ["ProxyJump a:b:c", /as \[user@\]host\[:port\]/],
    ["IdentityFile %C", /IdentityFile holds %C/],
    ["IdentityFile gone", /the IdentityFile gone cannot be used: it does not exist/],
    [Buffer.from("Port 22", "utf16le"), /UTF-16. Save it as UTF-8/],
  ])("%j is refused", async (config, message) => {
    sshFolder({ config });
    await expect(session({ host: "127.0.0.1", port: await freePort(), config_file: "~/.ssh/config" })).rejects.toThrow(
      message,
    );
  });

  test("leads through two jumps, whose keys are recorded and then required", async () => {
    const [outer, inner, sshd] = await Promise.all([server(), server(), server()]);
    const text = section("outer", outer, `ProxyCommand ${NETCAT}`) + section("inner", inner);
    const config_file = beside(sshd, "config", text + section("web", sshd, "ProxyJump outer,inner"));
    const opened = await session({ host: "web", config_file });
    expect(await homeOf(opened)).toBe(sshd.home);
    const record = ({ hostKeys, port }) => `${hostKeys[0].fingerprint} 127.0.0.1:${port}`;
    expect(opened.seen.bastion_fingerprint).toBe(`${record(inner)}, ${record(outer)}`);
    const seen = { ...opened.seen, bastion_fingerprint: record({ ...outer, hostKeys: inner.hostKeys }) };
    await expect(session({ host: "web", config_file }, { seen })).rejects.toThrow(
      `host key of 127.0.0.1:${outer.port}`,
    );
    const byArgument = await session({ host: "web", config_file, bastion_host: "inner" });
    expect(byArgument.seen.bastion_fingerprint).toBe(record(inner));
  });

  test("gives way to arguments, and is not read unasked", async () => {
    const sshd = await server();
    const wrong = { host: sshd.host, port: await freePort(), user: "nobody", key: sshd.hostKeys[0] };
    sshFolder({ config: section("*", wrong, "ProxyCommand false"), known_hosts: `* ${sshd.key.publicKey}` });
    const { user, port, ...own } = login(sshd);
    const defaults = { user, port, config_file: "~/.ssh/config" };
    expect(await homeOf(session({ ...own, host: "web", proxy_command: "none" }, { defaults }))).toBe(sshd.home);
    expect(await homeOf(session(login(sshd)))).toBe(sshd.home);
  });

  test("an IdentityFile may be locked while the agent holds it, and may have a certificate", async () => {
    const folder = sshFolder({});
    const [authority, certified] = await Promise.all(
      ["ca", "certified"].map((name) => generateKey(join(folder, name))),
    );
    const sshd = await server({ config: [`TrustedUserCAKeys ${authority.path}.pub`, "MaxAuthTries 1"] });
    await certify(certified, authority, sshd.user);
    const config = section("cert", { ...sshd, key: certified }) + section("locked", sshd, "IdentityFile missing");
    const config_file = beside(sshd, "config", config);
    expect(await homeOf(session({ host: "cert", config_file }))).toBe(sshd.home);
    vi.stubEnv("SSH_AUTH_SOCK", (await owned(startAgent(join(sshd.directory, "agent"), [authority, sshd.key]))).socket);
    await sshTool("ssh-keygen", ["-p", "-a", "1", "-N", "sesame", "-f", sshd.key.path]);
    expect(await homeOf(session({ host: "locked", config_file, agent: true }))).toBe(sshd.home);
    await expect(session({ host: "locked", config_file })).rejects.toThrow(/encrypted, and no passphrase is set/);
  });

  test("wildcards agree with a regular expression", () => {
    const text = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 7 });
    const agrees = (pattern, name) =>
      matchesWildcard(pattern, name) ===
      new RegExp(`^${pattern.replaceAll("?", ".").replaceAll("*", ".*")}$`).test(name);
    fc.assert(fc.property(text("a", "b", "*", "?"), text("a", "b"), agrees), { seed: 1, numRuns: 2000 });
  });
});

describe("proxy_command", () => {
  test("carries the connection, wins over the provider's proxy, and ends with the connection", async () => {
    const sshd = await server();
    const pid = join(sshd.directory, "pid");
    const proxy_command = `echo $$ %r %n 100%% > ${pid}; exec ${NETCAT}`;
    const opening = session(
      { ...login(sshd), proxy_command },
      { defaults: { proxy_host: "127.0.0.1", proxy_port: await freePort() } },
    );
    expect(await homeOf(opening)).toBe(sshd.home);
    expect(readFileSync(pid, "utf8")).toMatch(`${sshd.user} 127.0.0.1 100%`);

    const lingering = `echo $$ > ${pid}; ${NETCAT}; exec sleep 600`;
    const refused = session({ ...login(sshd), user: "nobody", proxy_command: lingering }, { wait: "briefly" });
    await expect(refused).rejects.toThrow(/refused the login/);
    const id = Number(readFileSync(pid, "utf8"));
    await vi.waitFor(() => expect(() => process.kill(id, 0)).toThrow("ESRCH"), { timeout: 20_000 });
  });

  test("its failure is quoted, and no value reaches its shell as code", async () => {
    const sshd = await server();
    const through = (proxy_command, more = {}, wait = "for boot") =>
      session({ ...login(sshd), proxy_command, ...more }, { wait });
    await expect(through("echo no route >&2; exit 3", {}, "briefly")).rejects.toMatchObject({
      failure: "unreachable",
      message: expect.stringContaining("the proxy command ended with status 3.\nno route"),
    });
    await expect(through("no-such-program", { timeout: "1h" })).rejects.toThrow(/status 127.\n.*not found/);
    const mark = join(sshd.directory, "mark");
    await expect(through("echo %r", { user: `$(touch ${mark})` })).rejects.toThrow(/cannot go into a proxy command/);
    await expect(through("echo %h", { host: "-v" })).rejects.toThrow(/cannot go into a proxy command/);
    expect(existsSync(mark)).toBe(false);
  });
});

describe("known_hosts_file", () => {
  test("vouches for the host and the bastion, by any listed key, also under hashed names", async () => {
    const [jump, sshd] = await Promise.all([server(), server({ hostKeys: ["ed25519", "ecdsa"] })]);
    const line = ({ port }, key) => `[localhost]:${port},other ${key.publicKey}`;
    const clean = `# comment\nnonsense\n${line(sshd, sshd.key)}${line(sshd, sshd.hostKeys[1])}${line(jump, jump.hostKeys[0])}`;
    const hashed = beside(sshd, "hashed", clean.replace("nonsense\n", ""));
    await sshTool("ssh-keygen", ["-H", "-f", hashed]);
    expect(readFileSync(hashed, "utf8")).not.toContain("localhost");
    const windows = beside(
      sshd,
      "windows",
      asWindowsSaves(clean.replace(/^#.*\n.*\n/, "").replace(/localhost|ecdsa-sha2/g, (word) => word.toUpperCase())),
    );
    const bastion = { bastion_host: "localhost", bastion_port: jump.port, bastion_private_key: jump.key.privateKey };
    for (const known_hosts_file of [beside(sshd, "clean", clean), hashed, windows]) {
      const { seen, unverified } = await session({ ...login(sshd), host: "LocalHost", ...bastion, known_hosts_file });
      expect([seen.host_key_fingerprint, unverified]).toEqual([sshd.hostKeys[1].fingerprint, []]);
    }
  });

  test("refuses a host that is missing, revoked or different, before any credential", async () => {
    const sshd = await server();
    const [own] = sshd.hostKeys;
    const listing = (text, more = {}, options = {}) =>
      session({ ...login(sshd), known_hosts_file: beside(sshd, "known", text), ...more }, options);
    const seen = { host_key_fingerprint: own.fingerprint, bastion_fingerprint: null };
    await expect(listing(`*,![127.0.0.1]:*,!127.0.0.1 ${own.publicKey}`)).rejects.toThrow(
      `no key for [127.0.0.1]:${sshd.port}`,
    );
    await expect(listing(`* ${own.publicKey}@revoked * ${own.publicKey}`, {}, { seen })).rejects.toThrow(/not revoked/);
    await expect(listing(`@cert-authority * ${own.publicKey}`)).rejects.toThrow(/host certificates are not supported/);
    await expect(listing(`* ${sshd.key.publicKey}`, {}, { seen })).rejects.toThrow(
      /not the one in .* correct its line/s,
    );
    await expect(listing("", { known_hosts_file: `${sshd.directory}/gone` })).rejects.toThrow(
      /gone: it does not exist/,
    );
    expect(sshd.log()).not.toMatch(/publickey|authenticating user/);

    await listing(`* ${sshd.key.publicKey}`, { host_key: own.fingerprint });
    await listing("", {}, { seen });
    await listing(`front ${own.publicKey}`, { config_file: beside(sshd, "config", "HostKeyAlias front") });
    const withoutPort = await lookUpHost(beside(sshd, "known", `127.0.0.1 ${own.publicKey}`), sshd);
    expect(withoutPort.fingerprints).toEqual([own.fingerprint]);
  });
});

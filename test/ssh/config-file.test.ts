import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { openSsh } from "../../scripts/tools/sshd";
import { resolveTarget } from "../../src/services/remote/target";
import { lookUpHost } from "../../src/ssh/connect/known-hosts";
import { matchesWildcard } from "../../src/ssh/connect/patterns";
import { freePort } from "../support/sshd";
import { output } from "../support/sshd-host";
import { certify, generateKey, sshTool, startAgent } from "../support/sshd-keys";
import {
  beside,
  blockWith,
  NETCAT,
  owned,
  providerWith,
  server,
  session,
  statelessWarnings,
} from "../support/sshd-session";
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
  /** Puts an `ssh` on the PATH that logs its arguments and then runs the real one. */
  async function countedSsh(folder) {
    const { program, env } = await openSsh();
    const log = join(folder, "calls");
    writeFileSync(join(folder, "ssh"), `#!/bin/sh\necho "$*" >> '${log}'\nexec '${program("ssh")}' "$@"\n`, {
      mode: 0o755,
    });
    for (const [name, value] of Object.entries({ ...env, PATH: `${folder}:${process.env.PATH}` }))
      vi.stubEnv(name, value);
    return () => readFileSync(log, "utf8").trim().split("\n");
  }

  test("what ssh reads is honoured, and it is asked once for each host", async () => {
    const [jump, sshd] = await Promise.all([server(), server()]);
    const folder = sshFolder({
      "conf.d/10-jump": section("jump", jump).replaceAll("\n", "\r\n"),
      "conf.d/disabled": "Port 1",
      "key-web": sshd.key.privateKey,
    });
    const calls = await countedSsh(folder);
    // As Fedora's stock config does, this asks for a second pass, and only that finds the jump.
    const config_file = beside(
      sshd,
      "config",
      `Include ${folder}/conf.d/[0-9]*
      Host web
        "HostName" localhost
        IdentityFile \${HOME}/.ssh/key-%n
      Match exec "test %n = web"
        Port=${sshd.port}
      Match final all
        SendEnv LANG
      Host localhost
        ProxyJump jump`,
    );
    const opened = await Promise.all([1, 2, 3].map(() => session({ host: "web", config_file })));
    expect(await homeOf(opened[0])).toBe(sshd.home);
    expect(opened[0].seen.bastion_fingerprint).toBe(`${jump.hostKeys[0].fingerprint} 127.0.0.1:${jump.port}`);
    expect(calls()).toEqual(["web", "jump"].map((host) => `-G -T -F ${config_file} -- ${host}`));

    beside(sshd, "config", section("web", jump));
    expect(await homeOf(session({ host: "web", config_file }))).toBe(jump.home);
  });

  test("a host's name stays text, and only config_file needs ssh", async () => {
    const sshd = await server();
    const folder = sshFolder({});
    const mark = join(folder, "mark");
    const config_file = beside(sshd, "config", `Match exec "echo %h %r"\nProxyCommand false\n`);
    const open = (more) => session({ ...login(sshd), config_file, ...more }, { purpose: "refresh" });
    await expect(open({ host: `-E${mark}` })).rejects.toThrow(/cannot look up -E|proxy command/);
    await expect(open({ host: `\`:>${mark}\`` })).rejects.toThrow(/holds shell syntax/);
    await expect(open({ user: `$(:>${mark})` })).rejects.toThrow(/holds shell syntax/);
    expect(existsSync(mark)).toBe(false);
    vi.stubEnv("PATH", folder);
    await expect(open({})).rejects.toThrow(/^config_file needs OpenSSH's ssh program, which is not on the PATH\.$/);
    await open({ config_file: undefined });
  });

  test.each([
    ["Port none", /config line 1: Bad port/],
    ["\uFEFFPort 22", /without a byte-order mark/],
    ["-----BEGIN KEY-----\nSECRET\n", /^(?!.*secret).*line 1: Bad configuration option/is],
    ["Host a\nProxyJump b\nHost *\nProxyJump a", /form a loop/],
    ["IdentityFile %z", /%z in the ssh config holds %z/],
    ["IdentityFile gone", /no IdentityFile exists at gone/],
    ["ProxyCommand false\nProxyUseFdpass yes", /ProxyUseFdpass .* not supported/],
  ])("%j is refused", async (config, message) => {
    sshFolder({ config });
    const ssh = { host: "127.0.0.1", port: await freePort(), config_file: "~/.ssh/config" };
    await expect(session(ssh)).rejects.toThrow(message);
  });

  test("IdentityAgent, IdentitiesOnly and CertificateFile lead to a login", async () => {
    const folder = sshFolder({});
    const [authority, certified] = await Promise.all(["ca", "key"].map((name) => generateKey(join(folder, name))));
    const sshd = await server({ config: [`TrustedUserCAKeys ${authority.path}.pub`, "MaxAuthTries 1"] });
    const { socket } = await owned(startAgent(join(folder, "my agent"), [authority, sshd.key]));
    vi.stubEnv("OTHER_AGENT", socket);
    await certify(certified, authority, sshd.user);
    renameSync(`${certified.path}-cert.pub`, join(folder, "issued-127.0.0.1"));
    const publicHalf = { ...sshd, key: { path: beside(sshd, "public", sshd.key.publicKey) } };
    const config_file = beside(
      sshd,
      "config",
      section("certificate", { ...sshd, key: certified }, "CertificateFile ~/.ssh/issued-%h") +
        section("path", publicHalf, `IdentityAgent "${socket}"`) +
        section("variable", publicHalf, "IdentityAgent $OTHER_AGENT") +
        section("none", publicHalf, "IdentityAgent none") +
        section("only", { ...sshd, key: { path: "missing" } }, `IdentityAgent "${socket}"`, "IdentitiesOnly yes"),
    );
    const open = (host) => session({ host, config_file, agent: undefined });
    for (const host of ["certificate", "path", "variable"]) expect(await homeOf(open(host))).toBe(sshd.home);
    vi.stubEnv("SSH_AUTH_SOCK", socket);
    for (const host of ["none", "only"]) await expect(open(host)).rejects.toThrow(/no private key or password/);
  });

  test("StrictHostKeyChecking and the known hosts files decide as they do for ssh", async () => {
    const sshd = await server();
    const [own, other] = [sshd.hostKeys[0].publicKey, sshd.key.publicKey];
    const known = beside(sshd, "my hosts", `listed ${own}changed ${other}@revoked revoked ${own}`);
    const global = beside(sshd, "global", `global ${own}`);
    const outcome = (alias, checking) => {
      const lines = [
        `UserKnownHostsFile /missing "${known}"`,
        `GlobalKnownHostsFile ${global}`,
        `HostKeyAlias ${alias}`,
      ];
      const config = section("web", sshd, ...lines, `StrictHostKeyChecking ${checking}`);
      return statelessWarnings({ host: "web", config_file: beside(sshd, alias + checking, config) }).then(
        (warnings) => (warnings.length > 0 ? "unverified" : "verified"),
        ({ message }) => /not the one in|is revoked|lists no key/.exec(message)?.[0] ?? message,
      );
    };
    const aliases = ["listed", "global", "changed", "revoked", "unlisted"];
    const under = (checking) => Promise.all(aliases.map((alias) => outcome(alias, checking)));
    expect(await under("yes")).toEqual(["verified", "verified", "not the one in", "lists no key", "lists no key"]);
    expect(await under("ask")).toEqual(["verified", "verified", "not the one in", "is revoked", "unverified"]);
    expect(await under("no")).toEqual(["unverified", "unverified", "unverified", "is revoked", "unverified"]);
  });

  test("a bastion_host that the file says nothing about takes the host's user and port", async () => {
    const config_file = join(sshFolder({ config: "Host own\nUser jumper\nPort 2201" }), "config");
    const bastionOf = async (bastion_host) => {
      const block = blockWith({ host: "web", user: "deploy", port: 2200, config_file, bastion_host });
      const { bastion } = (await resolveTarget(block, providerWith(), null, "apply")).target;
      return [bastion.credentials.user, bastion.port];
    };
    expect(await bastionOf("plain")).toEqual(["deploy", 2200]);
    expect(await bastionOf("own")).toEqual(["jumper", 2201]);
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
    const refused = session({ ...login(sshd), user: "nobody", proxy_command: lingering }, { purpose: "refresh" });
    await expect(refused).rejects.toThrow(/refused the login/);
    const id = Number(readFileSync(pid, "utf8"));
    await vi.waitFor(() => expect(() => process.kill(id, 0)).toThrow("ESRCH"), { timeout: 20_000 });
  });

  test("its failure is quoted, and no value reaches its shell as code", async () => {
    const sshd = await server();
    const through = (proxy_command, more = {}, purpose = "apply") =>
      session({ ...login(sshd), proxy_command, ...more }, { purpose });
    await expect(through("echo no route >&2; exit 3", {}, "refresh")).rejects.toMatchObject({
      failure: "route",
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
      const ssh = { ...login(sshd), host: "LocalHost", ...bastion, known_hosts_file };
      expect((await session(ssh)).seen.host_key_fingerprint).toBe(sshd.hostKeys[1].fingerprint);
      expect(await statelessWarnings(ssh)).toEqual([]);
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
    const withoutPort = await lookUpHost([beside(sshd, "known", `127.0.0.1 ${own.publicKey}`)], sshd);
    expect(withoutPort.keys).toMatchObject([{ fingerprint: own.fingerprint }]);
  });

  test("a listed key of another type does not unseat the recorded one", async () => {
    const sshd = await server({ hostKeys: ["ed25519", "ecdsa"] });
    const seen = { host_key_fingerprint: sshd.hostKeys[0].fingerprint, bastion_fingerprint: null };
    const known_hosts_file = beside(sshd, "known", `* ${sshd.hostKeys[1].publicKey}`);
    expect((await session({ ...login(sshd), known_hosts_file }, { seen, purpose: "destroy" })).seen).toEqual(seen);
  });
});

test("without state, no password goes to a machine whose key is unverified", async () => {
  const sshd = await server();
  const pinned = { ...login(sshd), host_key: sshd.hostKeys[0].fingerprint };
  const refused = (ssh, sends) => expect(statelessWarnings(ssh, sends)).rejects;
  await refused({ ...login(sshd), password: "x" }).toThrow(/a password would go to whoever answers. Set host_key/);
  await refused({ ...login(sshd), sudo_password: "x" }, { sudo: true }).toThrow(/a password would go/);
  await refused({ ...pinned, bastion_host: sshd.host, bastion_password: "x" }).toThrow(/Set bastion_host_key/);
  expect(sshd.log()).not.toContain("Connection from");
  expect(await statelessWarnings({ ...login(sshd), sudo_password: "x" })).toHaveLength(1);
  expect(await statelessWarnings({ ...pinned, password: "x" }, { sudo: true })).toEqual([]);
});

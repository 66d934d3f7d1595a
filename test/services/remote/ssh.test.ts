import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startSshd } from "../../support/sshd";
import { certify, generateKey, startAgent } from "../../support/sshd-keys";
import { startLink } from "../../support/sshd-link";
import { PROXY_LOGIN, startHttpProxy, startSocksProxy } from "../../support/sshd-proxies";
import { scene, sshBlock } from "../../support/sshd-terraform";
import { scratchDirectory } from "../../support/terraform";

test("each way of logging in works", async () => {
  const keys = scratchDirectory();
  const authority = await generateKey(join(keys, "ca"));
  const { sshd, tf, exec } = await scene({
    hostKeys: ["ed25519", "ecdsa", "rsa"],
    config: [`TrustedUserCAKeys ${authority.path}.pub`],
  });
  const certified = await generateKey(join(keys, "certified"), "ecdsa");
  const locked = await generateKey(join(keys, "locked"), "ed25519", ["-N", "sesame", "-a", "1"]);
  sshd.authorize(locked.publicKey);
  const [key, cert] = [join(keys, "tls.key"), join(keys, "tls.crt")];
  const request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost".split(" ");
  execFileSync("openssl", [...request, "-keyout", key, "-out", cert], { stdio: "ignore" });
  const [jump, agent, https, socks] = await Promise.all([
    startSshd(),
    startAgent(join(sshd.directory, "agent"), [sshd.key]),
    startHttpProxy({ key: readFileSync(key, "utf8"), cert: readFileSync(cert, "utf8") }),
    startSocksProxy(),
  ]);
  for (const started of [jump, agent, https, socks]) onTestFinished(async () => void (await started.stop()));
  Object.assign(tf.env, { SSH_AUTH_SOCK: agent.socket, NODE_EXTRA_CA_CERTS: cert });

  const proxy = {
    proxy_host: "localhost",
    proxy_user_name: PROXY_LOGIN.user,
    proxy_user_password: PROXY_LOGIN.password,
  };
  const ways = {
    ed25519: { host_key: sshd.hostKeys[0].publicKey, type: "ssh", target_platform: "unix", password: "" },
    ecdsa: { host_key: sshd.hostKeys[1].fingerprint },
    rsa: { host_key: sshd.hostKeys[2].publicKey },
    agent: { private_key_path: undefined, agent: undefined },
    passphrase: { private_key_path: locked.path, private_key_passphrase: "sesame" },
    certificate: { private_key_path: certified.path, certificate: await certify(certified, authority, sshd.user) },
    https: { ...proxy, proxy_scheme: "https", proxy_port: https.port },
    bastion: {
      ...{ bastion_host: jump.host, bastion_port: jump.port, bastion_private_key: jump.key.privateKey },
      ...{ ...proxy, proxy_scheme: "socks5", proxy_port: socks.port },
    },
  };
  const inline = ['echo "agent: $SSH_AUTH_SOCK"'];
  const declared = Object.entries(ways).map(([name, ssh]) =>
    exec(name, { inline, ssh: { agent: false, timeout: "20s", ...ssh } }),
  );
  tf.configure(declared.join(""));
  await tf.apply();
  const state = (name: string) => tf.attributes(`frostmoln_remote_exec.${name}`);
  for (const name of Object.keys(ways)) expect(state(name).stdout, name).toBe("agent: \n");
  expect(state("rsa").host_key_fingerprint).toBe(sshd.hostKeys[2].fingerprint);
  expect(state("bastion").bastion_fingerprint).toBe(`${jump.hostKeys[0].fingerprint} 127.0.0.1:${jump.port}`);
  expect([https.requests, socks.requests]).toEqual([[`127.0.0.1:${sshd.port}`], [`127.0.0.1:${jump.port}`]]);
});

test("the provider's defaults are used but never planned or stored; only a new host or port replaces", async () => {
  const { sshd, tf, file } = await scene();
  const bare = { user: undefined, port: undefined, private_key_path: undefined };
  const configure = (defaults: object, edits: object[]) =>
    tf.configure(
      `provider "frostmoln" {\n${sshBlock({ user: sshd.user, port: sshd.port, ...defaults })}}\n` +
        edits.map((ssh, n) => file(`f${n}`, { content: "", destination: `${n}`, ssh: { ...bare, ...ssh } })).join(""),
    );
  configure({ private_key: sshd.key.privateKey }, [{}, {}, {}, {}, { private_key_path: sshd.key.path }]);
  await tf.apply();
  expect(tf.stateText()).not.toContain("PRIVATE KEY");
  expect(Object.values(tf.attributes("frostmoln_file.f0").ssh).filter(Boolean)).toEqual([sshd.host]);

  const edits = [{}, { port: sshd.port }, { port: 1 }, { host: "localhost" }, { user: "other" }];
  configure({ private_key_path: sshd.key.path }, edits);
  expect((await tf.plan()).actions).toEqual({
    "frostmoln_file.f1": "update",
    "frostmoln_file.f2": "replace",
    "frostmoln_file.f3": "replace",
    "frostmoln_file.f4": "update",
  });
});

test("a host that has gone silent is waited for once per phase, and destroy lists what it left", async () => {
  const { sshd, tf, file, exec } = await scene();
  const link = await startLink(sshd.port);
  onTestFinished(link.stop);
  const ssh = { port: link.port };
  tf.configure(
    file("a", { content: "", destination: "a", ssh }) +
      file("b", { content: "", destination: "b", ssh }) +
      exec("x", { inline: [], on_destroy: ["deregister me"], ssh }),
  );
  await tf.apply();
  Object.assign(link, { silent: true, connections: 0 });
  const { text } = await tf.destroy("-parallelism=1");
  expect(text).toMatch(/No answer from .* Gave up after 8 s/);
  expect(text).toMatch(/Files were left on .* no longer managed: \S+\/home\/[ab]/);
  expect(text).toMatch(/Commands were not run on .* without on_destroy/);
  expect(text).not.toMatch(/Commands were not run on .* deregister me/);
  expect([tf.instances(), link.connections]).toEqual([{}, 2]);
});

test("a destroy fails while only the bastion is down, and says how to let the resources go", async () => {
  const { sshd, tf, file, exec } = await scene();
  const jump = await startSshd({ key: sshd.key });
  onTestFinished(jump.stop);
  const ssh = { bastion_host: jump.host, bastion_port: jump.port };
  const resources =
    file("f", { content: "", destination: "f", ssh }) + exec("x", { inline: [], on_destroy: [":"], ssh });
  tf.configure(resources);
  await tf.apply();
  await jump.halt();
  tf.configure(`provider "frostmoln" {\n${sshBlock({ timeout: "1s" })}}`);
  expect((await tf.fails("apply")).match(/stays in state.*?terraform state rm/g)).toHaveLength(2);
  expect(Object.keys(tf.instances())).toHaveLength(2);
});

test("a refused login only warns on refresh, but stops a destroy", async () => {
  const { sshd, tf, file } = await scene();
  tf.configure(file("f", { content: "", destination: "f" }));
  await tf.apply();
  execFileSync("cp", [sshd.hostKeys[0].path, sshd.key.path]);
  expect(await tf.plan()).toEqual({ actions: {}, warnings: [expect.stringMatching(/^Cannot check .* refused/)] });
  expect(await tf.fails("destroy")).toMatch(/Error: Cannot remove .* refused the login/);
  expect(Object.keys(tf.instances())).toEqual(["frostmoln_file.f"]);
});

test("mistakes are refused before anything connects", async () => {
  const { tf, file, exec } = await scene();
  const valid = { content: "", destination: "f" };
  const mistakes = [
    [file("a", { ...valid, ssh: { pasword: "x" } }), 'An argument named "pasword" is not expected'],
    [file("b", { ...valid, ssh: { type: "winrm" } }), "WinRM and Windows hosts are not supported"],
    [file("c", { ...valid, ssh: { use_ntlm: true } }), "belongs to WinRM"],
    [file("d", { ...valid, ssh: { timeout: "banana" } }), '"banana" is not a duration'],
    [file("e", { ...valid, ssh: { host_key: "AAAA" } }), "neither a public key"],
    [file("f", { ...valid, ssh: { host: "me@host:22" } }), "is not a host name"],
    [file("g", { ...valid, ssh: { private_key: "x" } }), "both private_key and private_key_path"],
    [file("h", { ...valid, source: "x" }), "It has source and content"],
    [file("i", { destination: "f" }), "Exactly one of source, content, content_base64, content_wo is needed"],
    [file("j", { ...valid, destination: "dir/" }), "The destination needs a file name"],
    [file("k", { ...valid, mode: "rw" }), "Write the mode in octal"],
    [file("l", { destination: "f", content_base64: "no!" }), "It is not base64"],
    [file("m", { destination: "f", content_wo: "x" }), "content_wo and content_wo_version go together"],
    [exec("n", { inline: [], script: "x" }), "It has inline and script"],
    [exec("o", { inline: [], environment: { "A;B": "" } }), '"A;B" cannot name a variable'],
    ['resource "frostmoln_remote_exec" "p" { inline = [] }\n', "Missing ssh block"],
  ];
  tf.configure(mistakes.map(([configuration]) => configuration).join(""));
  const text = await tf.fails("validate");
  for (const [, message] of mistakes) expect(text).toContain(message);
});

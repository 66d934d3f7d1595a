// A resource acts only on the machine that it was made on, and a key that has changed is never trusted.
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { listing } from "../../support/sshd-host";
import { beside, server } from "../../support/sshd-session";
import { login, scene, sshBlock } from "../../support/sshd-terraform";

const LOGIN = /publickey|authenticating user/;

/** Puts another machine, which takes the same login, at a server's address. */
async function takeOver(sshd) {
  await sshd.halt();
  return server({ port: sshd.port, key: sshd.key });
}

test("an alias that leads to another known machine gets no refresh, update or destroy", async () => {
  const { sshd, tf, file, exec } = await scene();
  const other = await server({ key: sshd.key });
  writeFileSync(join(other.home, "f"), "theirs");
  const lines = [sshd, other].map(({ port, hostKeys }) => `[127.0.0.1]:${port} ${hostKeys[0].publicKey}`);
  const pointAt = ({ port }) => beside(sshd, "config", `Host web\nHostName 127.0.0.1\nPort ${port}\n`);
  const known_hosts_file = beside(sshd, "known", lines.join(""));
  const ssh = { host: "web", port: undefined, config_file: pointAt(sshd), known_hosts_file };
  const configure = (content) =>
    tf.configure(
      file("f", { content, destination: "f", ssh }) +
        exec("x", { inline: [`: ${content}`], on_destroy: [": > bye"], ssh }),
    );
  configure("1");
  await tf.apply();

  pointAt(other);
  expect(await tf.fails("destroy")).toMatch(/Error: The host key of \S+ has changed .* point it back.* state rm/);
  const text = await tf.fails("destroy", "-refresh=false");
  expect(text).toMatch(/Error: Cannot remove .* not the expected .* state rm/);
  expect(text).toMatch(/Error: Cannot run on_destroy .* not the expected .* state rm/);
  configure("2");
  expect((await tf.fails("apply", "-refresh=false")).match(/No credentials were sent/g)).toHaveLength(2);
  expect(other.log()).not.toMatch(LOGIN);

  pointAt(sshd);
  await tf.destroy();
  expect([readdirSync(sshd.home), readdirSync(other.home)]).toEqual([["bye"], ["f"]]);
});

test("a new secret is not sent to a machine that took the address, whatever holds the old key", async () => {
  const { sshd, tf, file, exec } = await scene();
  const [oldFile, oldCommand] = [file("f", { content: "", destination: "f" }), exec("x", { inline: [] })];
  const secret = (ssh = {}) => file("s", { content_wo: "SECRET", content_wo_version: 1, destination: "s", ssh });
  tf.configure(oldFile + oldCommand);
  await tf.apply();
  const other = await takeOver(sshd);
  const { fingerprint } = other.hostKeys[0];
  const refused = async (configuration, ...args) => {
    tf.configure(configuration);
    const text = await tf.fails("apply", ...args);
    expect(text).toMatch(/Error: The host key of \S+ has changed/);
    expect(text).toContain(`set host_key = "${fingerprint}"`);
  };

  // The secret's address is not known during this plan.
  const late = `resource "terraform_data" "a" { input = "${sshd.host}" }\n`;
  await refused(oldFile + oldCommand + late + secret({ host: "@" }).replace('"@"', "terraform_data.a.output"));
  await tf.ok("state", "rm", "frostmoln_file.f");
  // A command's refresh does not connect.
  await refused(oldCommand + secret(), "-refresh=false");
  await refused(secret());
  await refused(oldCommand, "-replace=frostmoln_remote_exec.x");
  expect(other.log()).not.toMatch(LOGIN);

  const ssh = { host_key: fingerprint };
  tf.configure(exec("x", { inline: [], ssh }) + secret(ssh));
  await tf.apply();
  expect(listing(other.home)).toEqual({ s: "600 SECRET" });
  expect(tf.attributes("frostmoln_remote_exec.x").host_key_fingerprint).toBe(fingerprint);
});

test("a new host_id or host_key moves on to a rebuilt machine, and the old resources do nothing there", async () => {
  const { sshd, tf, file, exec } = await scene();
  const on_destroy = [": > bye"];
  const configure = (host_id, host_key) =>
    tf.configure(
      file("f", { content: "", destination: "f", ssh: { host_id } }) +
        exec("early", { inline: [], on_destroy, ssh: { host_id }, raw: "lifecycle { create_before_destroy = true }" }) +
        exec("tainted", { inline: [], on_destroy, ssh: { host_id } }) +
        exec("pinned", { inline: [": > ran"], on_destroy, ssh: { host_key } }),
    );
  configure("1");
  await tf.apply();
  await tf.ok("taint", "frostmoln_remote_exec.tainted");
  const rebuilt = await takeOver(sshd);
  const { fingerprint } = rebuilt.hostKeys[0];
  configure("2", fingerprint);
  const { text } = await tf.apply("-replace=frostmoln_remote_exec.pinned");
  expect(text).toContain("4 added, 0 changed, 4 destroyed");
  expect(Object.keys(listing(rebuilt.home))).toEqual(["f", "ran"]);
  const keys = Object.values(tf.instances()).map(({ attributes }) => attributes.host_key_fingerprint);
  expect(keys).toEqual(Array(4).fill(fingerprint));
});

test("a machine that is rebuilt during the apply that replaces its resources is a first contact", async () => {
  const { sshd, tf, exec } = await scene();
  const raw = "lifecycle { create_before_destroy = true }";
  tf.configure(exec("a", { inline: [": > a"] }) + exec("b", { inline: [": > b"], raw }));
  await tf.apply();
  await tf.ok("plan", "-out=saved", ...["a", "b"].map((name) => `-replace=frostmoln_remote_exec.${name}`));
  const rebuilt = await takeOver(sshd);
  await tf.apply("saved");
  expect(readdirSync(rebuilt.home)).toEqual(["a", "b"]);
});

test("a new host_key in the provider's block is recorded by an apply, and never by a refresh", async () => {
  const { sshd, tf, file } = await scene();
  const configure = ({ hostKeys }) =>
    tf.configure(
      `provider "frostmoln" {\n${sshBlock({ host_key: hostKeys[0].fingerprint })}}\n${file("f", { content: "", destination: "f" })}`,
    );
  configure(sshd);
  await tf.apply();
  const rebuilt = await takeOver(sshd);
  configure(rebuilt);
  expect(await tf.fails("destroy")).toMatch(/Error: Cannot remove .* not the expected/);
  expect(rebuilt.log()).not.toMatch(LOGIN);
  await tf.apply();
  expect(listing(rebuilt.home)).toEqual({ f: "644 " });
  expect(await tf.plan()).toEqual({ actions: {}, warnings: [] });
});

test("the action sends a secret only to a verified host, and otherwise runs with a warning", async () => {
  const { sshd, tf } = await scene({}, { cli: "modern" });
  const action = (name, environment, ssh = {}) => `action "frostmoln_remote_exec" "${name}" {
      config {
        inline = ["echo \\"$TOKEN\\" > ${name}"]
        ${environment} = { TOKEN = "value" }
        ${sshBlock({ ...login(sshd), ...ssh })}
      }
    }\n`;
  tf.configure(
    action("secret", "environment_wo") +
      action("plain", "environment") +
      action("pinned", "environment_wo", { host_key: sshd.hostKeys[0].publicKey }),
  );
  const invoke = (name) => `-invoke=action.frostmoln_remote_exec.${name}`;
  expect(await tf.fails("apply", invoke("secret"))).toMatch(/environment_wo would go to whoever answers. Set host_key/);
  expect(sshd.log()).not.toContain("Connection from");
  expect((await tf.apply(invoke("plain"))).text).toMatch(/Warning: The host \S+ is unverified/);
  expect((await tf.apply(invoke("pinned"))).text).not.toContain("unverified");
  expect(listing(sshd.home)).toEqual({ plain: "644 value\n", pinned: "644 value\n" });
});

// State that the releases wrote from a checkout under umask 002. Never regenerate these files: add new ones beside them.
import { chmodSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { deflateRawSync, inflateRawSync } from "node:zlib";
import { expect, test } from "vitest";
import { ROOT } from "../../../scripts/paths";
import { listing } from "../../support/sshd-host";
import { login, scene, sshBlock } from "../../support/sshd-terraform";

process.umask(0o022);
const fixture = (name: string) => readFileSync(join(ROOT, "test/fixtures/state", name), "utf8");
const [decode, encode] = [(text) => JSON.parse(atob(text)), (value) => btoa(JSON.stringify(value))];

/** Each test server has another folder and another key, so those are replaced, inside the manifests too. */
function relocated(text: string, sshd) {
  const move = (part: string) => part.replace(/\/tmp\/sshd-\w{6}/g, sshd.directory);
  const state = JSON.parse(move(text).replace(/SHA256:[\w+/]{43}/g, sshd.hostKeys[0].fingerprint));
  for (const instance of state.resources
    .filter(({ type }) => type === "frostmoln_file")
    .flatMap(({ instances }) => instances)) {
    const slots = decode(instance.private);
    const { root, entries, ...rest } = decode(slots.file_manifest_v1);
    const moved = deflateRawSync(move(String(inflateRawSync(Buffer.from(entries, "base64"))))).toString("base64");
    instance.private = encode({ ...slots, file_manifest_v1: encode({ ...rest, root: move(root), entries: moved }) });
  }
  return JSON.stringify(state);
}

function lay(root: string, files: Record<string, [number, string?]>) {
  for (const [name, [mode, content]] of Object.entries(files)) {
    mkdirSync(content === undefined ? join(root, name) : dirname(join(root, name)), { recursive: true });
    if (content !== undefined) writeFileSync(join(root, name), content);
    chmodSync(join(root, name), mode);
  }
}
const site = (at: string) => ({ [at]: [0o775], [`${at}/index.html`]: [0o664, "hello"], [`${at}/run`]: [0o775, "#!"] });

test.each(["61507ea", "cc618d9"])("what %s wrote plans nothing, restarts nothing, and is removed", async (release) => {
  const { sshd, tf } = await scene({}, { cli: "modern" });
  const isFirst = release === "61507ea";
  const provider = `provider "frostmoln" {\n${sshBlock({ ...login(sshd), host: undefined })}}\n`;
  const configuration = provider + fixture("files.tf") + (isFirst ? "" : fixture("files-cc618d9.tf"));
  tf.configure(configuration);
  tf.write("terraform.tfstate", relocated(fixture(`files.${release}.tfstate`), sshd));
  lay(tf.dir, site("site"));
  // The first release did not record that the secret's parent is a link.
  if (isFirst) lay(sshd.home, { real: [0o755] });
  if (isFirst) symlinkSync("real", join(sshd.home, "vault"));
  lay(sshd.home, {
    ...{ ...site("srv/site"), ...(!isFirst && site("pinned")), taken: [isFirst ? 0o664 : 0o660, "hello"] },
    ...{ "vault/token": [0o600, "hunter2"], "keys/ann": [0o644, "ann"], "keys/bob": [0o644, "bob"] },
  });
  const before = listing(sshd.home);

  // Until a refresh, Terraform itself calls it an update that the schema has gained a sensitive attribute.
  await tf.ok("plan", "-refresh=false", "-out=saved");
  const { resource_changes } = JSON.parse((await tf.ok("show", "-json", "saved")).stdout);
  for (const { change } of resource_changes) expect(change.after).toEqual(change.before);
  if (!isFirst) expect(new Set(resource_changes.flatMap(({ change }) => change.actions))).toEqual(new Set(["no-op"]));
  expect(await tf.plan()).toEqual({ actions: {}, warnings: [] });

  // No record has the secret's digest, so an edit shows in its time of modification, which a refresh has to store first.
  if (!isFirst) {
    await tf.apply();
    lay(sshd.home, { "vault/token": [0o600, "edited"] });
    expect((await tf.apply()).text).toMatch(/token: content changed.* 1 to change/);
  }

  // An update for another reason keeps the modes. Bob's key passes to another resource, which has no record of it.
  tf.configure(configuration.replaceAll('ssh { host = "127.0.0.1" }', sshBlock({ host: sshd.host, timeout: "1m" })));
  tf.write("terraform.tfvars", 'people = ["bob"]');
  await tf.apply("-parallelism=1");
  expect(listing(sshd.home)).toEqual({ ...before, "keys/ann": undefined });

  expect((await tf.destroy()).text).not.toMatch(/left on|Copies were kept/);
  const theirs = isFirst ? { "real/": "755", vault: "-> real" } : {};
  expect(listing(sshd.home)).toEqual({ ...theirs, taken: before.taken });
});

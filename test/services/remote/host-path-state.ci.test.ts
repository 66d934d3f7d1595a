// The state, the records and the markers that 0.3.0 stores. Never regenerate these files: add new ones beside them.
// They are from after an apply, then some changes by hand, and then a refresh: conf and index.html were edited, a stray
// file was added, and the marker and the secret's record were removed.
import { mkdirSync, readdirSync, readFileSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../../../scripts/paths";
import { listing } from "../../support/sshd-host";
import { login, scene, sshBlock } from "../../support/sshd-terraform";

process.umask(0o022);
const fixture = (name: string) => readFileSync(join(ROOT, "test/fixtures/state", name), "utf8");

/** The opposite of `listing`. */
function lay(root: string, entries: Record<string, string>) {
  mkdirSync(root, { mode: 0o700 });
  for (const [name, entry] of Object.entries(entries)) {
    const mode = Number.parseInt(entry, 8);
    if (entry.startsWith("-> ")) symlinkSync(entry.slice(3), join(root, name));
    else if (name.endsWith("/")) mkdirSync(join(root, name), { mode });
    else writeFileSync(join(root, name), entry.slice(4), { mode });
  }
}

test("what 0.3.0 stored is planned from, repaired and removed", async () => {
  const { sshd, tf } = await scene({}, { cli: "modern" });
  // Records are named after digests of their paths. So each session gets a /srv of its own, which no one else sees.
  const srv = join(sshd.home, "srv");
  const mounted = `mount --bind ${srv} /srv && exec sh -c "$SSH_ORIGINAL_COMMAND"`;
  writeFileSync(join(sshd.home, ".rc"), `exec unshare --mount sh -c '${mounted}'`);
  tf.configure(
    `provider "frostmoln" {\n${sshBlock({ ...login(sshd), host: undefined })}}\n${fixture("host-paths.tf")}`,
  );
  tf.write("site/index.html", "hello\n");
  const host = JSON.parse(fixture("host-paths.0.3.0.host.json"));
  lay(srv, host.srv);
  lay(join(sshd.home, ".frostmoln"), host.store);
  const { fingerprint } = sshd.hostKeys[0];
  tf.write("terraform.tfstate", fixture("host-paths.0.3.0.tfstate").replace(/SHA256:[\w+/]{43}/g, fingerprint));

  const { text } = await tf.apply("-refresh=false");
  expect(text).toContain("0 to add, 3 to change");
  for (const shown of ["-hotfix +ours", "-defaced +hello", 'purged = [ + "/srv/www/stray", ]'])
    expect(text).toContain(shown);
  expect(Object.keys(listing(join(srv, "www"))).sort()).toEqual(["data/", "index.html", "new.conf"]);

  // The secret was just laid out, so it is newer than the time in state.
  expect((await tf.plan()).actions).toEqual({ "frostmoln_file.token": "update" });
  utimesSync(join(srv, "token"), 1e9, 1e9);
  expect(await tf.plan()).toEqual({ actions: {}, warnings: [] });

  await tf.destroy();
  expect(listing(srv)).toEqual({ hosts: "644 no final newline", marker: "644 run\n" });
  expect(readdirSync(join(sshd.home, ".frostmoln"))).toEqual(["backups"]);
});

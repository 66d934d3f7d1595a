import { createHash, randomBytes } from "node:crypto";
import { chmodSync, mkdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inflateRawSync } from "node:zlib";
import { expect, test } from "vitest";
import { listing } from "../../support/sshd-host";
import { scene } from "../../support/sshd-terraform";

process.umask(0o022);
const sha256 = (text: string) => createHash("sha256").update(text).digest("hex");

test("what the file provisioner gets wrong lands in the right place, and destroy removes just that", async () => {
  const { sshd, tf, file } = await scene();
  for (const name of ["app.yaml", "plain/one", "plain/two", "tree/a.txt", "tree/secret", "tree/run"])
    tf.write(name, name);
  chmodSync(join(tf.dir, "tree/secret"), 0o600);
  chmodSync(join(tf.dir, "tree/run"), 0o755);
  symlinkSync("a.txt", join(tf.dir, "tree/b.txt"));
  writeFileSync(join(tf.home, "mine"), "mine");
  mkdirSync(join(sshd.home, "existing"));
  writeFileSync(join(sshd.home, "before"), "old");
  const awkward = "-a b/'$(touch x)' \"${HOME}\"\n*";
  tf.configure(
    [
      file("tilde", { content: "notes", destination: "~/notes.txt" }),
      file("tilde_deep", { content: "key", destination: "~/.ssh/deploy_key", mode: "0600" }),
      file("into_existing", { source: "app.yaml", destination: "existing/" }),
      file("into_missing", { source: join(tf.dir, "app.yaml"), destination: "missing/" }),
      file("missing_parent", { source: "app.yaml", destination: `${sshd.home}/conf/app.yaml` }),
      file("contents", { source: "plain/", destination: "e" }),
      file("tree", { source: "tree", destination: "t" }),
      file("local_home", { source: "~/mine", destination: "~" }),
      file("overwrites", { content: "", destination: "before" }),
      file("awkward", { content_base64: "AP8K", destination: awkward }),
    ].join(""),
  );
  await tf.apply();
  const files = Object.entries(listing(sshd.home)).filter(([name]) => !name.endsWith("/"));
  expect(Object.fromEntries(files)).toEqual({
    "notes.txt": "644 notes",
    ".ssh/deploy_key": "600 key",
    "existing/app.yaml": "644 app.yaml",
    "missing/app.yaml": "644 app.yaml",
    "conf/app.yaml": "644 app.yaml",
    "e/one": "644 plain/one",
    "e/two": "644 plain/two",
    "t/tree/a.txt": "644 tree/a.txt",
    "t/tree/b.txt": "-> a.txt",
    "t/tree/secret": "600 tree/secret",
    "t/tree/run": "755 tree/run",
    mine: "644 mine",
    before: "644 ",
    [awkward]: expect.stringMatching(/^644/),
  });
  expect([...readFileSync(join(sshd.home, awkward))]).toEqual([0, 255, 10]);
  expect(tf.attributes("frostmoln_file.into_missing")).toMatchObject({
    path: `${sshd.home}/missing/app.yaml`,
    sha256: sha256("app.yaml"),
  });
  expect(sshd.log().match(/Accepted publickey/g)).toHaveLength(1);
  expect(sshd.log()).not.toMatch(/no more sessions/);
  expect(await tf.plan()).toEqual({ actions: {}, warnings: [] });

  rmSync(join(tf.dir, "tree"), { recursive: true });
  await tf.destroy();
  expect(listing(sshd.home)).toEqual({ "existing/": "755", before: "644 " });
});

test("local edits, drift and edits of the arguments are updates in place that send only what changed", async () => {
  const { sshd, tf, file } = await scene();
  for (const name of ["d/same", "d/edited", "d/dropped/f", "r/edited", "r/deleted", "r/mode", "run"])
    tf.write(name, "1");
  const configure = (moved: object) =>
    tf.configure(
      file("local", { source: "d", destination: "." }) +
        file("local_mode", { source: "run", destination: "run" }) +
        file("remote", { source: "r", destination: "." }) +
        file("moved", moved),
    );
  configure({ content: "a", destination: "old/place" });
  await tf.apply();
  const inode = () => statSync(join(sshd.home, "d/same")).ino;
  const before = inode();

  tf.write("d/edited", "2");
  tf.write("d/added", "2");
  rmSync(join(tf.dir, "d/dropped"), { recursive: true });
  chmodSync(join(tf.dir, "run"), 0o755);
  writeFileSync(join(sshd.home, "r/edited"), "2");
  rmSync(join(sshd.home, "r/deleted"));
  chmodSync(join(sshd.home, "r/mode"), 0o666);
  configure({ source: "d/same", destination: "new/", mode: "400" });
  const { text } = await tf.apply();
  expect(text).toContain("Plan: 0 to add, 4 to change, 0 to destroy");
  for (const line of ["deleted: missing", "edited: content changed", "mode: mode changed"]) {
    expect(text).toContain(`- "${sshd.home}/r/${line}"`);
  }
  for (const name of ["d", "r"]) expect(listing(join(sshd.home, name))).toEqual(listing(join(tf.dir, name)));
  expect(listing(sshd.home)).toMatchObject({ run: "755 1", "new/same": "400 1" });
  expect(listing(sshd.home)).not.toHaveProperty("old/");
  expect(inode()).toBe(before);
  await tf.expectEmptyPlan();
});

test("content_wo leaves no trace, is private, and is sent for a new version, an edit or a missing file", async () => {
  const { sshd, tf, file } = await scene();
  const configure = (content_wo: string, edited: number) =>
    tf.configure(
      Object.entries({ versioned: edited, edited: 1, deleted: 1, chmodded: 1 })
        .map(([name, content_wo_version]) => file(name, { content_wo, content_wo_version, destination: name }))
        .join(""),
    );
  configure("first-secret", 1);
  tf.env.TF_LOG = "trace";
  const { text } = await tf.apply();
  delete tf.env.TF_LOG;
  const decode = (base64: string) => JSON.parse(String(Buffer.from(base64, "base64")));
  const manifest = decode(decode(tf.instances()["frostmoln_file.edited"].private).file_manifest_v1);
  const stored = tf.stateText() + JSON.stringify(manifest) + inflateRawSync(Buffer.from(manifest.entries, "base64"));
  expect(stored).toContain(`${sshd.home}/edited`);
  for (const trace of ["first-secret", sha256("first-secret").slice(0, 8)]) expect(stored + text).not.toContain(trace);
  expect(listing(sshd.home).versioned).toBe("600 first-secret");

  writeFileSync(join(sshd.home, "edited"), "by hand");
  rmSync(join(sshd.home, "deleted"));
  chmodSync(join(sshd.home, "chmodded"), 0o644);
  configure("second-secret", 2);
  expect((await tf.apply()).text).toContain("Plan: 0 to add, 4 to change");
  expect(listing(sshd.home)).toEqual({
    versioned: "600 second-secret",
    edited: "600 second-secret",
    deleted: "600 second-secret",
    chmodded: "600 first-secret",
  });
});

test("a rename or a replacement keeps the file, a tainted one stays ours, and a big tree's state is small", async () => {
  const { sshd, tf, file } = await scene();
  for (let n = 0; n < 500; n++) tf.write(`big/${n % 5}/file-${n}.txt`, randomBytes(8));
  const configure = (name: string) =>
    tf.configure(
      file(name, { content: "x", destination: "renamed" }) +
        file("replaced", { content: "x", destination: "replaced", raw: "lifecycle { create_before_destroy = true }" }) +
        file("tainted", { source: "big", destination: "." }),
    );
  configure("first");
  await tf.apply();
  expect(tf.instances()["frostmoln_file.tainted"].private.length).toBeLessThan(500 * 35);
  await tf.ok("taint", "frostmoln_file.tainted");
  configure("second");
  expect((await tf.apply("-replace=frostmoln_file.replaced")).text).not.toContain("Files were left");
  expect(listing(sshd.home)).toMatchObject({ renamed: "644 x", replaced: "644 x", "big/": "755" });
  await tf.destroy();
  expect(listing(sshd.home)).not.toHaveProperty("big/");
});

test("a source and a host that come into being during the apply", async () => {
  const { sshd, tf, file, exec } = await scene();
  const made = join(sshd.home, "made");
  tf.configure(
    exec("make", { inline: ["echo made > made", "printf 127.0.0.1"] }) +
      file("late", { source: made, destination: "copy" }).replace('"127.0.0.1"', "frostmoln_remote_exec.make.stdout"),
  );
  await tf.apply();
  expect(listing(sshd.home).copy).toBe("644 made\n");
});

test("a failed create says why, and leaves nothing in state or on the host", async () => {
  const { sshd, tf, file } = await scene();
  mkdirSync(join(sshd.home, "dir"));
  tf.configure(
    file("glob", { source: "*.txt", destination: "x/" }) +
      file("directory", { content: "", destination: "dir" }) +
      file("owner", { content: "", destination: "x/y", owner: "no-such-user" }),
  );
  const text = await tf.fails("apply");
  expect(text).toMatch(/Cannot read the source.*\*\.txt.*never a pattern/);
  expect(text).toContain(`${sshd.home}/dir is a directory`);
  expect(text).toContain("It does not know the user no-such-user");
  expect([tf.instances(), listing(sshd.home)]).toEqual([{}, { "dir/": "755" }]);
});

// The estate's steps for the guides to rotating credentials and to restoring. The restores apply the guide's own blocks.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { codeBlock } from "../docs/code-blocks";

const RESTORING = "docs/guides/restoring.md";
const TOP_LEVEL_BLOCK = /^(\w.*) \{\n[\s\S]*?^\}\n/gm;

/** Edits the configuration as a reader would: each block of `code` takes the place of the one with its name. */
function edit(tf, code, removed = []) {
  const heads = [...code.matchAll(TOP_LEVEL_BLOCK)].map(([, head]) => head);
  const gone = removed.map((address) => `resource "${address.replace(".", '" "')}"`);
  for (const file of readdirSync(tf.dir).filter((name) => name.endsWith(".tf"))) {
    const text = readFileSync(join(tf.dir, file), "utf8");
    const kept = text.replace(TOP_LEVEL_BLOCK, (block, head) => ([...heads, ...gone].includes(head) ? "" : block));
    tf.write(file, file === "main.tf" ? kept + code : kept);
  }
}

export async function rotateCredential({ change, tf, sshd, variables }) {
  const KEY = "frostmoln_s3_credential.shop";
  const old = tf.attributes(KEY).id;
  const reloads = () => readFileSync(join(sshd.home, "reloads"), "utf8").split("\n").length;
  const before = reloads();
  const events = [];
  function watch({ method, path }) {
    if (method !== "GET") events.push([method, /credentials|secrets/.exec(path)?.[0], reloads() - before]);
  }
  await change({}, { watch, args: codeBlock("docs/guides/rotating-credentials.md", "-replace").match(/-replace\S+/) });
  expect(events).toEqual([
    ["POST", "credentials", 0],
    ["PUT", "secrets", 0],
    ["DELETE", "credentials", variables.machines ?? 3],
  ]);
  expect(tf.attributes(KEY).id).not.toBe(old);
  expect(tf.stateText()).not.toContain(old);
}

export async function restoreVolume({ change, tf, mock }) {
  edit(tf, codeBlock(RESTORING, "min_volume_size_gb"));
  expect((await change()).text).toContain("2 added, 0 changed, 1 destroyed");
  const volume = (name) => mock.object("volumes", tf.attributes(`frostmoln_volume.${name}`).id);
  expect(await volume("restored")).toMatchObject({
    sourceSnapshotId: tf.attributes("frostmoln_snapshot.reports").id,
    attachments: [{ instanceId: tf.attributes("frostmoln_instance.reports").id }],
  });
  expect((await volume("reports")).status).toBe("available");
}

export async function restoreDatabase({ change, tf }) {
  edit(tf, codeBlock(RESTORING, "backup_id"));
  const { text, writes, warnings } = await change();
  expect([text, warnings]).toEqual([expect.stringContaining("1 added, 0 changed, 0 destroyed"), []]);
  const [original, copy] = ["orders", "restored"].map((name) => tf.attributes(`frostmoln_postgres_instance.${name}`));
  expect(writes).toContain(`POST /databases/${original.id}/restore`);
  expect(copy).toMatchObject({ status: "running", hostname: tf.output("database_host") });
  expect(copy.hostname).not.toBe(original.hostname);
}

export async function removeOriginals({ change, tf }) {
  const host = tf.output("database_host");
  edit(tf, codeBlock(RESTORING, "size_gb = 51"), ["frostmoln_volume.reports", "frostmoln_snapshot.reports"]);
  const database = ["frostmoln_postgres_instance.orders", "frostmoln_postgres_backup.orders"];
  edit(tf, codeBlock(RESTORING, "db.gp1.small"), database);
  expect((await change()).text).toContain("0 added, 2 changed, 4 destroyed");
  expect(tf.output("database_host")).toBe(host);
}

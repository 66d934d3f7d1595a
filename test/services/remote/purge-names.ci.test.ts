import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scene } from "../../support/sshd-terraform";

// Only the real Terraform rewrites strings in Unicode's composed form.
test("names with their accents apart, as from macOS, are purged and excluded like any other", async () => {
  const { sshd, tf, file } = await scene();
  const [stray, secret, upload] = ["café", "privé", "résumé"].map((name) => name.normalize("NFD"));
  const www = join(sshd.home, "www");
  for (const name of ["index", secret]) tf.write(`site/${name}`, "");
  tf.configure(file("site", { source: "site/", destination: "www", purge: true, exclude: [secret, upload] }));
  await tf.apply();
  for (const name of [stray, upload]) writeFileSync(join(www, name), "");
  await tf.apply();
  expect(readdirSync(www).sort()).toEqual(["index", upload]);
});

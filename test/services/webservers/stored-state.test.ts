// State of web servers, fleets and images as it was once written. Never regenerate these files: add new ones.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../../../scripts/paths";
import { workspace } from "../../support/terraform";

const FIXTURES = join(ROOT, "test/fixtures/state");
/** The archive whose hash the state holds. */
const ARCHIVE = Buffer.from("1f8b080000000000000303000000000000000000", "hex");

test.each(["vendor-0.36.2", "first"])("the %s state opens with no request, and keeps every value", async (writer) => {
  const tf = workspace({ cli: "modern" });
  cpSync(join(FIXTURES, "web-fleets.tf"), join(tf.dir, "main.tf"));
  cpSync(join(FIXTURES, `web-fleets.${writer}.tfstate`), join(tf.dir, "terraform.tfstate"));
  tf.write("site.tar.gz", ARCHIVE);
  const written = tf.instances();
  // Without a refresh, Terraform counts marking the template's newer secret as sensitive as a change.
  const changed = writer === "first" ? 0 : 1;
  expect((await tf.apply("-refresh=false")).text).toContain(`0 added, ${changed} changed, 0 destroyed`);
  for (const [address, { attributes }] of Object.entries(written))
    expect(tf.attributes(address)).toMatchObject(attributes);
});

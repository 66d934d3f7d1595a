// The built command and real Terraform, on a small tenant.
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../../scripts/paths";
import { codeBlock } from "../docs/code-blocks";
import { cloud, instance, WEB } from "../support/cloud";
import { workspace } from "../support/terraform";
import { exportInto, filesIn, runExport, startExport } from "./support";

const ODD_TEXTS = [
  '${upper("x")} $${x} $$${y} %{ if true }a%{ endif } %%{z} $%{ %${ ends in $',
  'quote " backslash \\ \\n \\u0041 # not a comment /* nor this',
  "line\nbreak\r\n\ttab \u0001 \u007f \u2028 \u202e \u{e0001} 👩‍👩‍👧 é",
  "first line\nsecond line\n",
  "a\nEOT\n",
  "  indented\n  lines\n",
];
const ODD_KEYS = ["for", "null", "1st", "a b", "a.b", "__proto__", "miljö", "👩‍👩‍👧", "🇸🇪", "${key}", "dash-ed"];

test("users' text comes back as the same text, in the layout of terraform fmt", async () => {
  const { tf, mock } = await cloud();
  const tags = Object.fromEntries(ODD_KEYS.map((key, index) => [key, ODD_TEXTS[index % ODD_TEXTS.length]]));
  for (const text of ODD_TEXTS) await mock.seed("vpcs", { name: text, description: text, tags });
  await mock.seed("secrets", { name: "app/token" });
  const files = await exportInto(tf, "--only", "vpc,secret");
  expect(files["network.tf"]).toContain("<<-EOT");
  await tf.ok("fmt", "-check", "-diff");

  await mock.forgetRequests();
  const { text } = await tf.apply("-var", "secret_app_token_secret_value=another");
  expect(text).toContain(`${ODD_TEXTS.length + 1} imported, 0 added, 0 changed, 0 destroyed`);
  expect(await mock.writes()).toEqual([]);

  // The import needs no value, and a copy is refused without one.
  for (const name of ["imports.tf", "terraform.tfstate"]) rmSync(join(tf.dir, name));
  expect(await tf.fails("plan")).toContain("The secret has no value");
});

test("the guide shows what the command prints and writes", async () => {
  const { tf, mock } = await cloud();
  const vpcId = (await mock.seed("vpcs", { name: "main" })).id;
  const subnetId = (await mock.seed("subnets", { name: "apps", vpcId, cidrBlock: "10.0.1.0/24" })).id;
  const securityGroupIds = (await mock.control("GET", "/objects/securityGroups")).map(({ id }) => id);
  await mock.seed("instances", { name: "web", vpcId, subnetId, securityGroupIds, tags: { role: "web" } });
  await mock.seed("secrets", { name: "db-password" });
  const [own] = (await mock.control("GET", "/objects/images")).filter(({ visibility }) => visibility === "private");
  await mock.remove("images", own.id);

  const { code, stdout } = await runExport(tf.env, ["estate"], tf.dir);
  expect([code, stdout.trim()]).toEqual([0, codeBlock("docs/guides/adopting.md", "Wrote 4 resources").trim()]);
  const files = filesIn(join(tf.dir, "estate"));
  expect(files["compute.tf"]).toBe(codeBlock("docs/guides/adopting.md", "frostmoln_subnet.apps.id"));
  expect(files["secrets.tf"]).toBe(codeBlock("docs/guides/adopting.md", "ignore_changes"));
});

test("Ctrl-C leaves no directory, and a refused list gives the status 2", async () => {
  const { tf, mock } = await cloud();
  await mock.fault({ path: "/volumes$", kind: "hang" });
  const { child, done } = startExport(tf.env, ["estate"], tf.dir);
  await new Promise((resolve) => child.stderr.on("data", (text) => text.includes("frostmoln_vpc") && resolve()));
  child.kill("SIGINT");
  expect((await done).signal).toBe("SIGINT");
  expect(existsSync(join(tf.dir, "estate"))).toBe(false);

  await mock.heal();
  await mock.fault({ path: "/volumes$", kind: "status", status: 403 });
  expect((await runExport(tf.env, ["estate"], tf.dir)).code).toBe(2);
});

test("stored state says which arguments came from an import", async () => {
  const tf = workspace({ cli: "modern" });
  tf.write("terraform.tfstate", readFileSync(join(ROOT, "test/fixtures/state/imported-instance.v1.tfstate")));
  tf.configure(instance());
  expect(tf.attributes(WEB).subnet_id).toMatch(/^sub_/);
  await tf.expectEmptyPlan("-refresh=false");
});

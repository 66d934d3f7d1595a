import { join } from "node:path";
import { crc32 } from "node:zlib";
import { describe, expect, test } from "vitest";
import { keepProviderRunning, workspace } from "../../support/terraform";
import { bytesOf, cases, unzipped } from "../../userdata/cases";

keepProviderRunning();

const fileOf = (dir, name) => `file(${JSON.stringify(join(dir, name))})`;
const declare = (some, strict) =>
  some
    .map(
      ({ name, dir, snippetFiles, filesDir }) => `data "frostmoln_ct_config" "${name.replaceAll(".", "_")}" {
  content   = ${fileOf(dir, "input.yaml")}
  snippets  = [${snippetFiles.map((file) => fileOf(dir, file))}]
  files_dir = ${JSON.stringify(filesDir ?? null)}
  strict    = ${strict}
}
`,
    )
    .join("");
const addressOf = (name) => `data.frostmoln_ct_config.${name.replaceAll(".", "_")}`;

/** Applies, and gives the places that each case's diagnostics name. */
async function applyCases(some, strict) {
  const tf = workspace();
  tf.configure(declare(some, strict));
  const { code, stdout } = await tf.run("apply", "-auto-approve", "-json");
  const diagnostics = stdout
    .split("\n")
    .filter((line) => line.startsWith("{"))
    .map((line) => JSON.parse(line).diagnostic);
  const places = (name, severity) =>
    diagnostics
      .filter((diagnostic) => diagnostic?.address === addressOf(name) && diagnostic.severity === severity)
      .map(({ detail }) => /^In (\S+, line \d+)/.exec(detail)?.[1]);
  return { tf, code, places };
}

test("there are 46 cases", () => expect(cases).toHaveLength(46));

describe.each([false, true])("the cases, with strict = %s", (strict) => {
  const fails = ({ errors, warnings }) => errors.length > 0 || (strict && warnings.length > 0);

  test("give ct's text, and every warning with its line", async () => {
    const passing = cases.filter((each) => !fails(each));
    const { tf, code, places } = await applyCases(passing, strict);
    expect(code).toBe(0);
    for (const { name, json, warnings } of passing) {
      const { rendered, id } = tf.attributes(addressOf(name));
      expect(unzipped(rendered), name).toBe(unzipped(json));
      if (name !== "flatcar-encodings") expect(rendered, name).toBe(json);
      expect(id, name).toBe(String(crc32(rendered)));
      expect(places(name, "warning"), name).toEqual(warnings);
    }
  });

  test("fail at the right line", async () => {
    const failing = cases.filter(fails);
    const { code, places } = await applyCases(failing, strict);
    expect(code).toBe(1);
    for (const { name, errors, warnings } of failing)
      expect(places(name, "error"), name).toEqual([...errors, ...warnings]);
  });
});

test("the example, the options and the function work with no account", async () => {
  const tf = workspace({ env: { FROSTMOLN_API_KEY: "" } });
  tf.copy("examples/data-sources/frostmoln_ct_config");
  tf.copy("examples/functions/ignition");
  tf.write("files/motd", "hello\n");
  tf.configure(`
    resource "terraform_data" "name" { input = "late" }
    data "frostmoln_ct_config" "options" {
      content          = "variant: flatcar\\nversion: 1.1.0\\nstorage: {files: [{path: /\${terraform_data.name.output}, contents: {local: motd}}]}"
      files_dir        = "files"
      pretty_print     = true
      ignition_version = "3.3.0"
    }
    data "frostmoln_ct_config" "null_snippet" {
      content  = "passwd: {}"
      snippets = [null]
    }
    locals { worker = data.frostmoln_ct_config.worker }
    output "same" { value = provider::frostmoln::ignition(local.worker.content, local.worker.snippets...) }
    output "secret" { value = nonsensitive(local.user_data) }
  `);
  expect((await tf.apply()).text).toContain("The document is empty (line 1 of snippets[0])");

  const worker = JSON.parse(tf.output("user_data"));
  expect(bytesOf(worker.storage.files[0].contents).toString()).toBe(
    '#!/bin/sh\necho "ready at $(date)" > /var/log/ready\n',
  );
  expect(worker.passwd.users[0].name).toBe("core");
  expect(tf.output("same")).toBe(tf.output("user_data"));
  expect(JSON.parse(tf.output("secret")).storage.files[0].contents.source).toBe("data:,example-token");

  const { rendered } = tf.attributes("data.frostmoln_ct_config.options");
  expect(rendered).toBe(JSON.stringify(JSON.parse(rendered), null, 2));
  expect(JSON.parse(rendered)).toMatchObject({
    ignition: { version: "3.3.0" },
    storage: { files: [{ path: "/late", contents: { source: "data:,hello%0A" } }] },
  });
  await tf.expectEmptyPlan();
});

test("every warning is printed, and the document is not", async () => {
  const tf = workspace();
  tf.configure(`data "frostmoln_ct_config" "a" {
    content = <<-EOT
      storage:
        files:
          - {path: /a, contents: {inline: hunter2}}
          - {path: /b}
    EOT
  }`);
  const { text } = await tf.ok("plan");
  expect(text).toMatch(/line 3, at storage.files\[0\]: 0644 is used.*line 4, at storage.files\[1\]: 0644 is used/);
  expect(text).not.toContain("hunter2");
});

test("the function is always strict, and a wrong version is named", async () => {
  const tf = workspace();
  const { dir } = cases.find(({ name }) => name === "script-silent-truncation");
  tf.configure(`output "a" { value = provider::frostmoln::ignition(${fileOf(dir, "input.yaml")}) }
    data "frostmoln_ct_config" "a" {
      content          = ""
      ignition_version = "3.3"
    }`);
  const text = await tf.fails("plan");
  expect(text).toMatch(/cut to its first line.*line 8.*indent\(10, script\)/);
  expect(text).toContain("Use one of 2.3.0, 3.0.0");
});

test("a plan does not print rendered user data that goes into a plain argument", async () => {
  const tf = workspace();
  tf.configure(`locals { secret = sensitive("hunter2") }
    data "frostmoln_ct_config" "a" { content = "passwd: {users: [{name: \${local.secret}}]}" }
    data "frostmoln_cloudinit_config" "a" {
      part { content = "#cloud-config\\nhostname: \${local.secret}" }
    }
    resource "terraform_data" "a" { input = [data.frostmoln_ct_config.a.rendered, data.frostmoln_cloudinit_config.a.rendered] }`);
  const { text } = await tf.ok("plan");
  expect(text).toContain("1 to add");
  expect(text).not.toContain("hunter2");
});

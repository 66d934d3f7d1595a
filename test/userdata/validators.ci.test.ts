import { execFileSync, spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { buildCloudInit } from "../../src/userdata/build-cloud-init";
import { checkUserData } from "../../src/userdata/check-user-data";
import { cloudConfigOf } from "../../src/userdata/cloud-init/from-data";
import { renderIgnition } from "../../src/userdata/render-ignition";
import { scratchDirectory } from "../support/terraform";
import { cases } from "./cases";

const TOOLS = join(import.meta.dirname, "../../.tools/userdata");

function validate(tool, text) {
  const path = join(scratchDirectory(), "document");
  writeFileSync(path, text);
  const { status, stdout, stderr, error } = spawnSync(join(TOOLS, tool), [path], { encoding: "utf8" });
  if (error) throw new Error(`${error.message}. Run .ci/install-userdata-tools.`);
  return { status, output: stdout + stderr };
}

/** Applies a Python expression of `text` to each text, with the libraries that cloud-init reads with. */
function python(expression, texts, prelude = "") {
  const program = `import email, json, sys, yaml\n${prelude}\njson.dump([${expression} for text in json.load(sys.stdin.buffer)], sys.stdout)`;
  return JSON.parse(
    execFileSync("/usr/bin/python3", ["-c", program], { input: JSON.stringify(texts), encoding: "utf8" }),
  );
}

// Left out: the two that use fields newer than 3.3.0, which is as far as Debian's Ignition goes.
const NEWER = ["fcos-1.6-basic", "flatcar-disks"];
const butaneCases = cases.filter(({ name, json }) => json.includes('"version":"3.') && !NEWER.includes(name));

test.each(butaneCases)("ignition-validate accepts $name as 3.3.0", ({ content, snippets, filesDir }) => {
  const { status, output } = validate(
    "ignition-validate",
    renderIgnition(content, { snippets, filesDir, version: "3.3.0" }).text,
  );
  expect(output).not.toMatch(/error|unused key/i);
  expect(status).toBe(0);
});

test.each(["3.0.0", "3.1.0", "3.2.0"])("ignition-validate accepts %s", (version) => {
  const { content } = cases.find(({ name }) => name === "flatcar-encodings");
  expect(validate("ignition-validate", renderIgnition(content, { version }).text)).toEqual({ status: 0, output: "" });
});

test("the validators refuse bad documents", () => {
  expect(
    validate("ignition-validate", '{"ignition":{"version":"3.3.0"},"storage":{"files":[{"path":"a"}]}}').status,
  ).toBe(1);
  expect(validate("cloud-config-validate", "#cloud-config\nruncmd: 3\n").output).toContain("not of type 'array'");
});

test("cloud-init's schema check accepts what we build", () => {
  const parts = [
    {
      content: "#cloud-config\npackages: [curl]\npackage_update: yes\nusers: [default, {name: app}]\nruncmd: ['a: b']",
    },
    { content: "#!/bin/sh\necho välkommen\n", filename: "hello.sh" },
    { content: "#!/bin/sh\ndate\n", contentType: "text/x-shellscript-per-boot" },
    {
      content: "#cloud-config\npackages: [git]\nwrite_files: [{path: /a, permissions: 0644, owner: app, defer: true}]",
    },
  ];
  const settings = new Map(
    Object.entries({ hostname: "no", fqdn: null, runcmd: ["true", ["sleep", "5"]], ssh_pwauth: false }),
  );
  for (const text of [buildCloudInit(parts).text, buildCloudInit([{ content: "" }]).text, cloudConfigOf(settings)]) {
    expect(validate("cloud-config-validate", text)).toMatchObject({
      status: 0,
      output: expect.stringContaining("Valid"),
    });
  }
});

const tricky = fc.constantFrom(
  ..."\n\n\n\t\r :#-'\"\\|=~å😀\0\x7f\x85\u2028\ufeff\u0303",
  "yes",
  "0644",
  "22:22",
  "<<",
  "a",
  "mime-version:",
);
const text = fc.string({ unit: tricky, maxLength: 6 });

test("cloud-init's YAML library reads back any settings that we write, and any that we pass on", () => {
  const number = fc.constantFrom(0, -7, 0.5, 1e21, 1e-7);
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof({ maxDepth: 3 }, text, fc.boolean(), number, fc.array(tie("value"), { maxLength: 3 }), tie("map")),
    map: fc.dictionary(text, tie("value"), { maxKeys: 3, noNullPrototype: true }),
  }));
  const samples = [...fc.sample(value, { seed: 5, numRuns: 1500 }), { ["k".repeat(2000)]: [1] }].map((a) => ({ a }));
  const asData = (sample) =>
    JSON.parse(JSON.stringify(sample), (_, v) => (v.constructor === Object ? new Map(Object.entries(v)) : v));
  const written = samples.map((sample) => cloudConfigOf(asData(sample)));
  expect(
    python(
      "yaml.safe_load(text)",
      written.map((text) => text.normalize("NFC")),
    ),
  ).toEqual(samples);
  expect(written.map((content) => buildCloudInit([{ content }]).text)).toEqual(written);
  expect(written.join()).not.toContain("mime-version:");
});

test("a value is said to lose the document just when cloud-init's YAML library fails on it", () => {
  const values =
    "= << 0x_ 0b_ 0_ 09 1:61 1.5 YQ YQ== yes maybe [a] {a:b} 2028-02-29 2027-02-29 2027-13-01 0000-01-01".split(" ");
  values.push("2027-1-1 24:00:00", "2027-1-1T1:00:00.5 +25", "2027-1-1T1:00:00Z");
  const tags = ["", "!!str", "!!int", "!!float", "!!bool", "!!timestamp", "!!seq", "!!map"];
  const documents = [
    ...tags.flatMap((tag) => values.map((value) => `${tag} ${value}`)),
    "!!binary YQ",
    "!!binary YQ==",
  ].map((value) => `#cloud-config\nversion: ${value}\n`);
  const prelude = "def fails(text):\n try: yaml.safe_load(text)\n except Exception: return True";
  const failed = python("fails(text)", documents, prelude);
  const lost = documents.filter((text) => checkUserData(text, { platformMerges: false }).length > 0);
  expect(lost).toEqual(documents.filter((_, index) => failed[index]));
});

test("cloud-init's mail library reads back any part", () => {
  const parts = fc.sample(fc.tuple(text, text), { seed: 5, numRuns: 300 }).map(([name, body]) => ({
    content: `#!/bin/sh\n${body}\n${body.length % 3 ? "" : "--B\n"}`,
    filename: `a${name}z`,
  }));
  const read =
    "[[p.get_filename(), p.get_payload(decode=True).decode()] for p in email.message_from_string(text).get_payload()]";
  const [arrived] = python(read, [buildCloudInit(parts, { boundary: "B" }).text]);
  expect(arrived).toEqual(parts.map(({ filename, content }) => [filename, content]));
});

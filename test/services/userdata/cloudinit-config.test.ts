import { crc32, gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { keepProviderRunning, workspace } from "../../support/terraform";

keepProviderRunning();

const source = (
  name,
  settings,
  content = "#!/bin/sh\\necho åäö 😀\\n",
) => `data "frostmoln_cloudinit_config" "${name}" {
  ${settings}
  ${content ? `part { content = "${content}" }` : ""}
}
`;

test("the example gives one document, and MIME, gzip and base64 come on request", async () => {
  const tf = workspace({ env: { FROSTMOLN_API_KEY: "" } });
  tf.copy("examples/data-sources/frostmoln_cloudinit_config");
  tf.configure(
    source("plain", "") +
      source("base64", "base64_encode = true") +
      source("mime", "mime = true") +
      source("zipped", "mime = true\ngzip = true") +
      source("boundary", 'boundary = "//"'),
  );
  expect((await tf.plan()).warnings).toEqual([]);
  await tf.apply();

  expect(tf.output("user_data")).toMatch(/^#cloud-config\n/);
  const { packages, runcmd, write_files } = parse(tf.output("user_data"));
  expect(packages).toEqual(["curl", "nginx"]);
  expect(runcmd).toEqual([[write_files[0].path]]);
  expect(write_files[0].content).toContain("Välkommen");

  const of = (name) => tf.attributes(`data.frostmoln_cloudinit_config.${name}`);
  expect(of("plain")).toMatchObject({
    gzip: false,
    base64_encode: false,
    mime: false,
    id: String(crc32(of("plain").rendered)),
  });
  expect(Buffer.from(of("base64").rendered, "base64").toString()).toBe(of("plain").rendered);
  expect(gunzipSync(Buffer.from(of("zipped").rendered, "base64")).toString()).toBe(of("mime").rendered);
  expect(of("mime").rendered).toContain(
    `${Buffer.from("#!/bin/sh\necho åäö 😀\n").toString("base64")}\r\n--MIMEBOUNDARY--`,
  );
  expect(of("boundary").rendered).toMatch(/^Content-Type: multipart\/mixed; boundary="\/\/"/);
});

test("settings that contradict each other, and a broken part, are named", async () => {
  const tf = workspace();
  tf.configure(
    source("a", "gzip = true\nbase64_encode = false") +
      source("b", 'mime = false\nboundary = "B"') +
      source("c", 'boundary = "a\\"b"') +
      source("d", "", ""),
  );
  const text = await tf.fails("validate");
  for (const message of ["Gzip needs base64", "A boundary needs MIME", "1 to 70", "There are no parts"])
    expect(text).toContain(message);

  tf.configure(source("a", "", "#cloud-config\\npassword: hunter2: x"));
  const broken = await tf.fails("plan");
  expect(broken).toContain("In part[0], line 2: A colon and a space");
  expect(broken).not.toContain("hunter2");
});

test("cloud_config keeps types, and refuses what is no object", async () => {
  const tf = workspace();
  tf.copy("examples/functions/cloud_config");
  tf.configure(`output "types" {
    value = provider::frostmoln::cloud_config({ z = tomap({ "no" = "0644" }), a = [1.5, true, null, toset(["22:22"])], gone = null })
  }`);
  await tf.apply();
  expect(tf.output("types")).toBe(
    '#cloud-config\na:\n  - 1.5\n  - true\n  - null\n  - - "22:22"\nz:\n  "no": "0644"\n',
  );
  expect(parse(tf.output("user_data"), { version: "1.1" })).toEqual({
    packages: ["nginx"],
    runcmd: [["systemctl", "enable", "--now", "nginx"]],
    write_files: [{ path: "/var/www/html/index.html", permissions: "0644", content: "Välkommen\n" }],
  });

  tf.configure('output "list" { value = provider::frostmoln::cloud_config(["a"]) }');
  expect(await tf.fails("plan")).toContain("not an object");
});

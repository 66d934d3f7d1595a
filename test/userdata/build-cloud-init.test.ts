import { gunzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { buildCloudInit } from "../../src/userdata/build-cloud-init";
import { checkUserData } from "../../src/userdata/check-user-data";
import { refusal, told } from "./rendering";

const config = (body, more) => ({ content: `#cloud-config\n${body}\n`, ...more });
const settingsOf = (...parts) => parse(buildCloudInit(parts).text, { version: "1.1" });

describe("one document", () => {
  // Changed user data replaces a machine, so this text must never change.
  test("lists add up and scripts run, in the order of the parts", () => {
    const { text, warnings } = buildCloudInit([
      config("runcmd: ['a: b']\nssh_pwauth: no\napt: {sources: {one: {source: x}}}\nfqdn: old\nusers: [default]"),
      { content: "\ufeff\r\n#!/bin/sh\r\n\r\necho å\r\n", filename: "../set up.sh" },
      { content: "" },
      { content: "#!/bin/sh", contentType: "text/x-shellscript-per-boot" },
      {
        content: "runcmd: [[sleep, 5]]\napt: {sources: {two: {}}}\nfqdn: new\nusers: [{name: 'y'}]",
        contentType: "text/cloud-config",
      },
      config("write_files: [{path: /a, permissions: 0644, content: 'MIME-Version: 1.0'}]"),
    ]);
    expect(text).toBe(`#cloud-config
runcmd:
  - "a: b"
  - - /var/lib/cloud/parts/002-.._set_up.sh
  - - sleep
    - 5
ssh_pwauth: no
apt:
  sources:
    one:
      source: x
    two: {}
fqdn: new
users:
  - default
  - name: "y"
write_files:
  - path: /var/lib/cloud/parts/002-.._set_up.sh
    permissions: "0700"
    content: |
      #!/bin/sh

      echo å
  - path: /var/lib/cloud/scripts/per-boot/004-script
    permissions: "0700"
    content: "#!/bin/sh"
  - path: /a
    permissions: "0644"
    content: "MIME-Version\\u003a 1.0"
`);
    const offSchema = [expect.stringContaining("`runcmd[2][1]`"), expect.stringContaining("`apt.sources.*`")];
    expect(warnings.map(({ detail }) => detail)).toEqual(offSchema);
    expect(checkUserData(text, { platformMerges: true }).map(({ detail }) => detail)).toEqual(offSchema);
  });

  test("a value that cloud-init cannot read draws a warning, and the text is still built", () => {
    const { text, warnings } = buildCloudInit([config("password: 2027-02-30")]);
    expect(text).toBe("#cloud-config\npassword: 2027-02-30\n");
    expect(warnings).toMatchObject([{ summary: "cloud-init cannot read a value" }]);
  });

  test.each([
    ["list(append)+dict(no_replace,recurse_list)+str()", { packages: ["a", "b"], fqdn: "a" }],
    ["list(prepend)+dict(recurse_array,recurse_str)+str(append)", { packages: ["b", "a"], fqdn: "ab" }],
    ["dict(replace)+list()+str()", { packages: ["b"], fqdn: "b" }],
  ])("follows the merge type %s", (mergeType, settings) => {
    const [first, second] = ["packages: [a]\nfqdn: a", "packages: [b]\nfqdn: b"];
    expect(settingsOf(config(first), config(second, { mergeType }))).toEqual(settings);
    expect(settingsOf(config(first), config(`${second}\nmerge_how: ${mergeType}`))).toEqual(settings);
  });

  test("a part's header may follow comments and a document marker", () => {
    expect(settingsOf({ content: "# Note\r\n\r\n---\r\n#cloud-config\r\nfqdn: a\r\n" })).toEqual({ fqdn: "a" });
  });

  test("a script still runs when a later part replaces runcmd", () => {
    const { runcmd, write_files } = settingsOf(
      { content: "#!/bin/sh" },
      config("runcmd: [a]", { mergeType: "dict(replace)" }),
    );
    expect(runcmd).toEqual(["a", [write_files[0].path]]);
  });

  test("mistakes are found across parts, and placed in their own", () => {
    const { warnings } = buildCloudInit([
      config("users: [default, a]"),
      config("\nwrite_files: [{path: /a, owner: a}]"),
    ]);
    expect(warnings).toMatchObject([{ source: "part[1]", line: 3, summary: "A file's `owner` does not exist yet" }]);
  });

  test.each([
    [[{ content: "packages: [a]" }], "Add `#cloud-config`"],
    [[{ content: "a", contentType: "text/x-shellscrpit" }], "`text/x-shellscript`"],
    [[{ content: "#cloud-boothook\na" }], "`mime = true`"],
    [[{ content: "## template: jinja\n#cloud-config" }], "`mime = true`"],
    [[config("a: [")], "Invalid YAML"],
    [[config("runcmd: a"), { content: "#!/bin/sh" }], "different types"],
    [[config("", { mergeType: "append" })], "merge type is malformed"],
  ])("refuses %j", (parts, message) => expect(refusal(() => buildCloudInit(parts))).toContain(message));
});

describe("MIME", () => {
  const options = { boundary: "B" };

  test("is the text of hashicorp/cloudinit", () => {
    const parts = [
      config("fqdn: a"),
      { content: "#!/a", contentType: "text/x-shellscript", filename: "a.sh", mergeType: "list()" },
    ];
    expect(buildCloudInit(parts, options).text).toBe(
      'Content-Type: multipart/mixed; boundary="B"\nMIME-Version: 1.0\r\n\r\n' +
        "--B\r\nContent-Transfer-Encoding: 7bit\r\nContent-Type: text/plain\r\nMime-Version: 1.0\r\n\r\n#cloud-config\nfqdn: a\n\r\n" +
        '--B\r\nContent-Disposition: attachment; filename="a.sh"\r\nContent-Transfer-Encoding: 7bit\r\n' +
        "Content-Type: text/x-shellscript\r\nMime-Version: 1.0\r\nX-Merge-Type: list()\r\n\r\n#!/a\r\n--B--\r\n",
    );
  });

  test.each(["#!/bin/sh\necho å", "#!/bin/sh\n--B\n"])("encodes %j, which would not arrive whole", (content) => {
    const { text } = buildCloudInit([{ content }], options);
    expect(text).toContain(`\r\n${Buffer.from(content).toString("base64")}\r\n`);
    expect(checkUserData(text, { platformMerges: false })).toEqual([]);
  });

  test("warns that parts do not add up, and keeps text out of the headers", () => {
    const { warnings } = buildCloudInit([config("runcmd: [a]"), config("runcmd: [b]")], options);
    expect(told(warnings)).toEqual([expect.stringContaining("same key")]);
    expect(refusal(() => buildCloudInit([config("", { mergeType: "a\nB: c" })], options))).toContain("line break");
    expect(buildCloudInit([config("", { filename: '"\nB: c' })], options).text).not.toContain("B: c");
  });
});

test("gzip and base64 wrap the same text", () => {
  const parts = [config("fqdn: åäö 😀")];
  const decoded = (encoding) => Buffer.from(buildCloudInit(parts, { encoding }).text, "base64");
  expect(decoded("base64").toString()).toBe(buildCloudInit(parts).text);
  expect(gunzipSync(decoded("gzip+base64")).toString()).toBe(buildCloudInit(parts).text);
});

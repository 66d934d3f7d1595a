import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { buildCloudInit } from "../../src/userdata/build-cloud-init";
import { checkUserData, needsNetwork } from "../../src/userdata/check-user-data";

const config = (body) => `#cloud-config\n${body}\n`;
const part = (type, content, headers = "") => `--B\nContent-Type: ${type}\n${headers}\n${content}\n`;
/** The first part's content starts on line 7. */
const mime = (...parts) => `Content-Type: multipart/mixed; boundary="B"\nMIME-Version: 1.0\n\n${parts.join("")}--B--\n`;
const ignition = (more = {}, version = "3.4.0") => JSON.stringify({ ignition: { version }, ...more });
const named = 'Content-Disposition: attachment; filename="hunter2.sh"\n';
const MERGES = { platformMerges: true };
const findings = (text, options) =>
  checkUserData(text, { platformMerges: false, ...options }).map(({ summary, detail }) => `${summary}: ${detail}`);

const ADVISORIES = [
  [config("apt_sources:\n  - source: hunter2"), 2, /deprecated.*still converts `apt_sources`.*`apt.sources`/],
  [config("apt: {conf: a}\napt_proxy: hunter2"), 3, /deprecated.*ignores.*`apt_proxy`/],
  [config("packages: hunter2"), 2, /`packages` is a string, and must be a list.*`- `/],
  [config("packages:"), 2, /`packages` is empty.*remove it/],
  [config("packages: []"), 2, /0 items.*Remove it/],
  [config("package_update: 'true'"), 2, /must be a boolean.*without quotes/],
  [
    config("users:\n  - default\n  - name: a\n    ssh-authorized-keys: hunter2"),
    5,
    /users\[1\].ssh-authorized-keys` is a string/,
  ],
  [config("write_files:\n  - path: /a\n    content: {hunter2: a}"), 4, /content` is a mapping.*colon/],
  [config("write_files:\n  - path: /a\n    permissions: 0644"), 4, /is a whole number.*Put it in quotes/],
  [config("apt:\n  sources:\n    hunter2:\n      keyid: 1234"), 5, /`apt.sources.\*.keyid`/],
  [config("chpasswd:\n  expires: hunter2"), 3, /`chpasswd` has no such key.*Write `expire`/],
  [config("power_state:\n  mode: hunter2"), 3, /Write `reboot` or `poweroff` or `halt`/],
  [config("power_state:\n  message: hunter2"), 3, /has no `mode`/],
  [config("power_state:\n  modes: reboot"), 3, /Write `mode`/],
  [config("ntp:\n  servers: [hunter2, hunter2]"), 3, /twice/],
  [config("mounts:\n  - [a, b, c, d, e, f, hunter2]"), 3, /7 items.*at most 6/],
];

const MISTAKES = [
  [btoa(config("password: hunter2")), 1, /is base64.*drop `base64encode`/],
  [btoa("#!/bin/sh\nhunter2"), 1, /is base64/],
  [gzipSync(config("password: hunter2")).toString("base64"), 1, /is base64/],
  [btoa(ignition()), 1, /is base64/],
  ['"password": "hunter2"\n', 1, /no header.*Add `#cloud-config`/],
  ["echo hunter2", 1, /no header.*#!\/bin\/sh/],
  ["# cloud-config\npassword: hunter2", 1, /misspelt/],
  ["#cloud-init\npassword: hunter2", 1, /misspelt/],
  [`# hunter2\n${config("")}`, 2, /not on its first line/],
  [`---\n${config("password: hunter2")}`, 2, /not on its first line/],
  [`\ufeff${config("password: hunter2")}`, 1, /byte order mark/],
  [`\n${config("password: hunter2")}`, 2, /Whitespace precedes.*<<-EOT/],
  ["  #!/bin/sh\n  hunter2", 1, /cannot be executed/],
  ["#Cloud-Config\npassword: hunter2", 1, /lower case/, MERGES],
  [
    config("write_files:\n  - path: /a\n    content: |\n      #!/bin/sh\necho hunter2"),
    6,
    /indent\(6, script\).*drops the whole/,
  ],
  [config("password: hunter2: x"), 2, /Invalid YAML/],
  [config("password: !hunter2"), 2, /tag/],
  [config("password: {{ hunter2 }}"), 2, /used as a key/],
  [config("password: a\n---\nhostname: hunter2"), 3, /second YAML document/],
  [config("- hunter2"), 2, /not a mapping/],
  [config("run_cmd: [hunter2]"), 2, /Write `runcmd`/],
  [config("write-files: []"), 2, /Write `write_files`/],
  [config("hunter2: x"), 2, /no such key/],
  [config("users:\n  - default\n  - name: a\n    runcmd: [hunter2]"), 5, /belongs at the top level/],
  [config("write_files:\n  - path: /a\n    permission: hunter2"), 4, /Write `permissions`/],
  [config("runcmd: [a]\nruncmd: [hunter2]"), 3, /already set on line 2/],
  [config("runcmd:\n  - echo hunter2: x"), 3, /colon.*quotes/],
  [config("bootcmd:\n  - hunter2\n  - true"), 4, /`bootcmd` item is not a string/],
  [config("runcmd: hunter2"), 2, /not a list/],
  [config("write_files:\n  - path: /hunter2\n    permissions: 644"), 4, /decimal/],
  [
    config("users: [default, {name: hunter2}]\nwrite_files:\n  - path: /a\n    owner: hunter2:hunter2"),
    5,
    /`defer: true`/,
  ],
  [config("users:\n  - name: hunter2"), 2, /Nobody can log in.*`- default`/],
  [config("ssh_authorized_keys: [hunter2]\nusers: [a]"), 3, /Nobody can log in/],
  [config("users: [{name: a, ssh_authorized_keys: [hunter2]}]"), 2, /SSH keys reach no user/, { hasSshKeys: true }],
  [mime(part("text/cloud-config", "users: [hunter2]")), 7, /SSH keys reach no user/, { hasSshKeys: true }],
  [config("users:\n  - default\n  - name: hunter2\n    expiredate: 2027-02-30"), 5, /date.*drops the whole/],
  [config("runcmd:\n  - [test, hunter2, =, b]"), 3, /lone `=`.*drops the whole/],
  [config("runcmd:\n  - [cat, <<, hunter2]"), 3, /`<<`.*drops the whole/],
  [config("password: 0x_"), 2, /number.*drops the whole/],
  [config("password: !!int hunter2"), 2, /`!!int`.*drops the whole/],
  [config("password: !!binary hunter2"), 2, /`!!binary`.*drops the whole/],
  [config("runcmd: !!str [hunter2]"), 2, /`!!str`.*drops the whole/],
  ...ADVISORIES,
  [config("final_message: 'MIME-Version: hunter2 å'"), 2, /mistaken for MIME/],
  [mime(part("text/cloud-config", "runcmd: [a]"), part("text/cloud-config", "runcmd: [hunter2]")), 11, /same key/],
  [mime(part("text/x-shellscript", "#!/a", named), part("text/x-shellscript", "#!/b", named)), 10, /same file name/],
  [mime(part("text/cloud-config", "fqdn: a\npassword: hunter2å")), 8, /non-ASCII/],
  [mime(part("text/x-shellscript", "#!/bin/sh\n--B\necho hunter2")), 8, /contains the boundary/],
  [mime(part("text/cloud-confg", "password: hunter2")), 5, /`text\/cloud-config`/],
  [mime(part("text/x-shellscript", "echo hunter2")), 7, /no `#!`/],
  [mime(part("text/cloud-config", "fqdn: a\nfqdn: hunter2")), 8, /already set on line 7/],
  [mime(part("text/plain", btoa(config("run_cmd: []")), "Content-Transfer-Encoding: base64\n")), 2, /decoded part/],
  ["variant: flatcar\nversion: 1.0.0\n", 1, /Butane.*frostmoln_ct_config/],
  ["passwd:\n  users: [{name: hunter2}]\n", 1, /Container Linux Config/],
  [ignition(), 1, /cloud-init image/, { imageName: "Ubuntu 24.04" }],
  [ignition({}, "2.3.0"), 1, /too old/, { imageName: "fedora-coreos-41" }],
  [config(""), 1, /only Ignition/, { imageName: "fedora-coreos-41" }],
  ['{"ignition": hunter2', 1, /JSON is invalid/],
  [ignition(), 1, /Ignition JSON meets the platform's merge/, MERGES],
  [mime(part("text/cloud-config", "fqdn: a")), 1, /MIME meets the platform's merge/, MERGES],
  [`## template: jinja\n${config("fqdn: {{ hunter2 }}")}`, 1, /Jinja template meets the platform's merge/, MERGES],
  ["## template: jinja\nfqdn: hunter2", 2, /has no header/],
];

test.each(MISTAKES)("%j is a mistake on line %i", (text, line, message, options) => {
  for (const saved of [text, text.replaceAll("\n", "\r\n")]) {
    const found = findings(saved, options);
    expect(found).toEqual([expect.stringMatching(message)]);
    expect(found[0]).toMatch(new RegExp(`, line ${line}:`));
    expect(found[0]).not.toContain("hunter2");
  }
});

test("only a finding that may do no harm is advisory", () => {
  const advisory = MISTAKES.filter(([text, , , options]) => checkUserData(text, { ...options })[0].advisory);
  expect(advisory).toEqual(ADVISORIES);
});

const MERGE_TYPE = "X-Merge-Type: list(append)+dict(no_replace,recurse_list)+str()\n";

test.each([
  ["", MERGES],
  ["#cloud-config", MERGES],
  ["#!/bin/bash\r\necho å: b\r\n", MERGES],
  ["#cloud-boothook\n#!/bin/sh\ntrue"],
  ["#include\nhttps://example.com/a"],
  [
    config('---\nssh_authorized_keys:\n  - "ssh-ed25519 AAAA\n"\nruncmd:\n- [sleep, "5"]\n- "a: b"\n- y\n-\n...'),
    MERGES,
  ],
  [config("shared: &file {permissions: '0644'}\nwrite_files:\n- {<<: *file, path: /a}")],
  [
    config(
      "users: [default, {name: a, ssh-authorized-keys: [k]}]\nwrite_files: [{path: /a, owner: a, defer: yes, permissions: '644'}]",
    ),
  ],
  [config("users: [default, {name: root}]\nwrite_files: [{path: /a, owner: 'root:root'}]")],
  [config("users: default, a"), { hasSshKeys: true }],
  [config("users: [{name: deploy, ssh_authorized_keys: [k]}]")],
  [config("users: {deploy: {hashed_passwd: h}}")],
  [config("users: [a]\nchpasswd: {users: [{name: a, type: RANDOM}]}")],
  [config("users: [a]\nwrite_files: [{path: /etc/ssh/authorized_keys/a}]")],
  [config("users: []\ndisable_root: false"), { hasSshKeys: true }],
  [mime(part("text/cloud-config", "users: [a]"), part("text/cloud-config", "users: [default]", MERGE_TYPE))],
  [config("apt_update: true\nntp:\nautoinstall: {version: 1, =: 2028-02-29 23:59:59 +1}")],
  [config("write_files: [{path: /a, content: !!binary YQ==}]")],
  [config("coreos: {units: []}"), { imageName: "Flatcar stable" }],
  [ignition(), { imageName: "flatcar-stable" }],
  [ignition(), { imageName: "Fedora CoreOS" }],
  [ignition(), { imageName: "our-own-image" }],
  [`## template: jinja\n${config("{% if a %}\nfqdn: {{ a }}\n{% endif %}")}`],
  [mime(part("text/cloud-config", "users: [default]"), part("text/cloud-config", "users: [a]", MERGE_TYPE))],
  [mime(part("text/part-handler", "#part-handler"), part("text/x-own", "a"))],
])("%j is correct", (text, options) => expect(findings(text, options)).toEqual([]));

test.each([
  [config("packages: [nginx]"), true],
  [config("package_upgrade: yes"), true],
  [config("runcmd: [[apt-get, -y, install, nginx]]"), true],
  [config("users: [{name: a, ssh_import_id: ['gh:a']}]"), true],
  ["#!/bin/sh\ncurl -fsS \\\n  https://example.com/a | sh", true],
  ['#!/bin/sh\nwget "$URL"', true],
  ["#include https://example.com/a", true],
  [mime(part("text/x-shellscript", "#!/bin/sh\ndnf install -y git")), true],
  [buildCloudInit([{ content: "#!/bin/sh\ndocker pull nginx" }]).text, true],
  [ignition({ storage: { files: [{ contents: { source: "https://example.com/a" } }] } }), true],
  [config("packages: []\npackage_update: false\nfinal_message: see https://example.com"), false],
  [config("write_files: [{path: /a, content: 'apt-get install a'}]"), false],
  ["#!/bin/sh\n# apt-get install a\ncurl http://localhost/\ncurl 10.0.0.5:80", false],
  [ignition({ storage: { files: [{ contents: { source: "data:,https://example.com" } }] } }), false],
  [btoa(config("packages: [nginx]")), false],
])("whether %j needs the network: %s", (text, needs) => expect(needsNetwork(text)).toBe(needs));

test("no damage to a document makes a check throw, or quote it", () => {
  const damage = fc.array(fc.tuple(fc.nat(), fc.constantFrom(..."\n\t :-[]{}&*!|>'\"\\#%?\0\ud800")), { maxLength: 4 });
  fc.assert(
    fc.property(fc.constantFrom(...MISTAKES), damage, ([document], edits) => {
      let text = document;
      for (const [at, char] of edits) text = text.slice(0, at % text.length) + char + text.slice(at % text.length);
      expect(findings(text, MERGES).join()).not.toContain("hunter2");
      expect(typeof needsNetwork(text)).toBe("boolean");
    }),
    { seed: 5, numRuns: 3000 },
  );
});

test("a document past a limit is not said to be broken", () => {
  expect(findings(config(`runcmd: ${"[".repeat(200)}`))).toEqual([expect.stringMatching(/100 levels.*not checked/)]);
  expect(findings(`#!/bin/sh\n${"#".repeat(5 << 20)}`)).toEqual([expect.stringMatching(/4 MiB/)]);
});

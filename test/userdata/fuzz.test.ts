// Whatever the text, the YAML reader and all that builds on it give a result or a UserDataError.
import fc from "fast-check";
import { expect, test } from "vitest";
import { buildCloudInit } from "../../src/userdata/build-cloud-init";
import { checkUserData, needsNetwork } from "../../src/userdata/check-user-data";
import { readCloudConfig } from "../../src/userdata/cloud-init/read-cloud-config";
import { renderIgnition } from "../../src/userdata/render-ignition";
import { fuzzing, mutated } from "../support/mutations";
import { cases } from "./cases";
import { refusal } from "./rendering";

const TOKENS = [
  ...":-?[]{},#&*!|>'\"\\%@` \t\n\r\0\x85\xa0\u2028\ufeff\ud800😀",
  ...["\n  ", "\n- ", ": ", "- ", "? ", "\n---\n", "\n...\n", "|+2\n", ">-\n", "<<: ", "&a ", "*a", "\\U00110000"],
  ...[
    "!!binary ",
    "!!str ",
    "!!null ",
    "!!set ",
    "~",
    "0x",
    "1e999",
    "-1",
    "__proto__",
    "constructor: ",
    "data:,%",
    "../",
  ],
];

const CLOUD_CONFIG = `#cloud-config
merge_how: [{name: list, settings: [append]}]
users:
  - default
  - &ops {name: ops, groups: "a, b", ssh_authorized_keys: [ssh-ed25519 AAAA]}
  - <<: *ops
    name: 'it''s'
packages: [nginx, [git, "1:2"]]
write_files:
  - path: /etc/a
    permissions: 0644
    content: |
      one
        two
  - {path: /b, content: !!binary aGk=}
? runcmd
: - >
    folded
    text
  - [sh, -c, "echo \\u00e5"]
`;

test("Ignition documents", () => {
  const samples = cases.map(({ content }) => content);
  const property = fc.property(mutated(samples, TOKENS), fc.boolean(), (content, twice) => {
    const said = refusal(() => JSON.parse(renderIgnition(content, { snippets: twice ? [content] : [] }).text));
    expect(said).not.toMatch(/\[object |\bNaN\b|^$/);
  });
  fc.assert(property, fuzzing(400));
});

test("cloud-config documents, of which what we build can be read again", () => {
  const property = fc.property(mutated([CLOUD_CONFIG], TOKENS), (content) => {
    checkUserData(content, { platformMerges: true, hasSshKeys: true });
    needsNetwork(content);
    let built = "";
    refusal(() => {
      built = buildCloudInit([{ content: CLOUD_CONFIG }, { content }]).text;
    });
    expect(refusal(() => readCloudConfig(built, "the result"))).toBe("accepted");
  });
  fc.assert(property, fuzzing(400));
});

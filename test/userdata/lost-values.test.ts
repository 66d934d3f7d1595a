import { expect, test } from "vitest";
import { readCloudConfig } from "../../src/userdata/cloud-init/read-cloud-config";
import { butane, errorsOf, rendered, told, warningsOf } from "./rendering";

const file = (value) => `storage:\n  files:\n    - path: /a\n      contents:\n        inline: ${value}`;
const keys = (value) => `passwd:\n  users:\n    - name: a\n      ssh_authorized_keys:\n        - ${value}`;

test.each(["!Xy9secret", "!!Xy9secret", "!Xy9 secret", "! secret", "!", "&Xy9secret"])(
  "the unquoted value %s is an error in Ignition, which does not quote it",
  (value) => {
    for (const content of [butane(file(value)), butane(keys(value)), file(value)]) {
      expect(errorsOf(content)).toMatch(/^\d .*A value needs quotes. A value starts with `[!&]`.* would be lost/);
      expect(errorsOf(content)).not.toContain("secret");
    }
  },
);

test("a value that reads as a comment is a warning, and real comments, tags and anchors are none", () => {
  expect(warningsOf(butane(file("#Xy9secret")))).toEqual([expect.stringMatching(/^7 .*inline.*starts with `#`/)]);
  for (const value of ["# none", "#note\n          text", "!!str 1", "&name text", '"!Xy9"']) {
    expect(warningsOf(butane(file(value)))).toEqual([]);
  }
  expect(rendered(butane(file('"!Xy9"'))).storage.files[0].contents.source).toBe("data:,!Xy9");
});

test.each(["password: &Xy9secret", "password: #Xy9secret", "runcmd:\n- ! test -f a"])(
  "cloud-init would accept %j and lose a part, so it draws a warning",
  (text) => {
    expect(told(readCloudConfig(text, "part").warnings)).toEqual([expect.stringContaining("A value needs quotes")]);
  },
);

import { expect, test } from "vitest";
import { bytesOf } from "./cases";
import { butane, errorsOf, rendered, warningsOf } from "./rendering";

const template = (script, after = "") =>
  butane(`storage:\n  files:\n    - path: /a\n      contents:\n        inline: |\n          ${script}\n${after}`);
const CURE = /indent\(10, script\).*!!binary \$\{base64encode\(script\)\}/;

test.each([
  "#!/bin/sh\nset -eu\necho secret\n",
  "#!/bin/sh\n\n# set up\nexport TOKEN=secret\n",
  '#!/bin/sh\necho "token: secret"\nexit 0\n',
  "#!/bin/sh\n[ -f /secret ] && exit\n",
  "if true; then\n  echo secret\nfi\n",
  '{\n  "token": "secret"\n}\n',
  "[Service]\nEnvironment=secret\n",
  "- a\n- secret\n",
])("an unindented %j is explained, and the adviceByKey work", (script) => {
  for (const after of ["", "      mode: 0755"]) {
    const error = errorsOf(template(script, after));
    expect(error).toMatch(CURE);
    expect(error).not.toContain("secret");
  }
  const contentOf = (content) => bytesOf(rendered(content, { strict: true }).storage.files[0].contents).toString();
  expect(contentOf(template(script.replaceAll("\n", `\n${" ".repeat(10)}`)))).toBe(script);
  expect(contentOf(template("X").replace(/\|\s+X/, `!!binary ${btoa(script)}`))).toBe(script);
});

test("too small an indent() is explained", () => {
  expect(errorsOf(template("#!/bin/sh\n    set -eu"))).toMatch(CURE);
});

test.each([
  "#!/bin/sh\n# later\n",
  "#!/bin/sh\n\n#exec agent",
  "# header\n# more",
  "PORT=80\n# HOST=a\n",
  "host: a\ntoken: secret\n",
  "server:\n  token: secret\n",
])("%j, cut to its first line, gets a warning", (script) => {
  const warnings = warningsOf(template(script));
  expect(warnings).toEqual([expect.stringMatching(CURE)]);
  expect(warnings[0]).not.toContain("secret");
});

test.each([
  "\n# The units.\nsystemd: {}",
  "# The units.\nsystemd: {}",
  "#    - path: /b\n#      mode: 0644\n",
  "      # Everyone reads it.\n      mode: 0644",
  "passwd: {}",
])("a one-line text before %j is correct", (after) => expect(warningsOf(template("one line", after))).toEqual([]));

test("a misspelt section after a one-line text is a misspelling", () => {
  expect(warningsOf(template("one line", "sytemd: {}"))).toEqual([expect.stringContaining("Did you mean `systemd`?")]);
});

import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { importViolations } from "../../scripts/import-rules";
import { ROOT } from "../../scripts/paths";
import { scratchDirectory } from "../support/terraform";

const ALLOWED = {
  "runtime/abort.ts": "",
  "version.ts": "",
  "api/index.ts": 'import { sleep } from "../runtime/abort";\nimport { version } from "../version";',
  "engine/index.ts": "",
  "engine/entity.ts": 'import { api } from "../api";\n// import "../services/dns/zone";',
  "services/index.ts": 'export { dns } from "./dns/zone";',
  "services/dns/zone.ts": 'import "../../engine";\nimport "../network/shared";',
  "services/dns/shared.ts": "",
  "services/network/shared.ts": "",
  "mock/services/dns/zones.ts": 'import "../network/shared";',
  "mock/services/network/shared.ts": "",
};

function tree(files) {
  const src = scratchDirectory();
  for (const [path, text] of Object.entries({ ...ALLOWED, ...files })) {
    mkdirSync(dirname(join(src, path)), { recursive: true });
    writeFileSync(join(src, path), text);
  }
  return src;
}

test("imports that follow the rules pass", () => expect(importViolations(tree({}))).toEqual([]));

test.each([
  [
    "engine/a/b/c/d.ts",
    'import type {\r\n  Zone,\r\n} from "../../../../services/dns/zone";',
    "engine may import only",
  ],
  ["engine/lazy.ts", 'const load = () => import(\n"./../api/../services");', "imports services/index.ts"],
  ["mock/store.ts", 'type Api = import("../api").Api;', "mock may import only runtime"],
  ["services/dns/record.ts", 'import "../../engine/entity";', "only through its index.ts"],
  ["api/old.ts", 'const entity = require("../engine/entity.js");', "imports engine/entity.ts"],
  ["runtime/more.ts", 'export * from "../version";', "runtime may import no other folder"],
  ["api/helper.ts", 'import "../../test/support/cloud";', "api may import only runtime"],
  ["extras/thing.ts", 'import "../api";', "extras is not listed"],
  ["services/compute/vm.ts", 'import "../dns/zone";', "only through its shared.ts"],
  ["mock/services/compute/vm.ts", 'import "../dns/zones";', "only through its shared.ts"],
  ["services/network/shared.ts", 'import type { A } from "./shared";', "These files import in a circle"],
  ["services/network/vpc.ts", 'import "../dns/shared";', "services/dns -> services/network -> services/dns"],
  ["mock/services/network/vpc.ts", 'import "../dns/shared";', "These services import in a circle"],
])("%s with %j is refused", (path, text, message) => {
  const src = tree({ "mock/services/dns/shared.ts": "", [path]: text });
  expect(importViolations(src)).toEqual([expect.stringContaining(message)]);
});

test("the command fails on a circle, and names its files", () => {
  const src = tree({ "api/a.ts": 'import "./b";', "api/b.ts": 'import type { A } from "./a";' });
  const tsx = join(ROOT, "node_modules/.bin/tsx");
  expect(spawnSync(tsx, [join(ROOT, "scripts/check-imports.ts"), src], { encoding: "utf8" })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("api/a.ts -> api/b.ts -> api/a.ts"),
  });
});

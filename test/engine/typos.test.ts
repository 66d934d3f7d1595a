// A typo in a service must fail `make typecheck`. Each declaration is compiled twice: as meant, and with its typo.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { ROOT } from "../../scripts/paths";

const from = (path) => `from ${JSON.stringify(join(ROOT, "src", path))};`;
const PREAMBLE = `
import { allTimeouts, computed, entity, identifier, keyed, limitFor, lookupOf, required, run, setting, string } ${from("engine")}
import { partRoute } ${from("services/appgw/common")}
import { managedService } ${from("services/managed/service")}
const attributes = { id: identifier(""), zone_id: required(string, ""), label: required(string, "") };
const common = { noun: "thing", doc: "", attributes };
`;

/** How each kind of declaration starts. A later field takes the place of the one here. */
const KINDS = {
  entity: 'path: "/things"',
  keyed: 'path: "/things/{label}", key: ["label"]',
  setting: 'path: "/things/{label}", key: ["label"]',
  managedService: 'path: "/things", software: "redis"',
  run: "run: async () => null, observe: async () => null",
};
const OBJECT_KINDS = ["entity", "keyed", "setting", "managedService"];

// «meant|typo» marks the place.
const IN_EVERY_KIND = [
  'attributes: { ...attributes, size: computed(string, "", { changesWith: ["«label|lable»"] }) }',
  'lock: "«zone_id|zoneid»"',
  'nameAttribute: "«label|lable»"',
  'advice: (verb) => ({ conflict: verb === "«create|craete»" && "Wait." })',
  'advice: () => ({ conflict: { text: "Wait.", at: "«label|lable»" } })',
  'plan({ changed }) { changed("«label|lable»"); }',
  'timeouts: allTimeouts("«5m|5 min»")',
  'timeouts: { create: "«1h30m|1h30»", update: "5m", delete: "5m" }',
  'timeouts: { «create|craete»: "5m", update: "5m", delete: "5m" }',
  'retries: [{ method: "«DELETE|DELTE»", status: 409 }]',
];
const IN_PATHS = [
  'path: "/zones/{«zone_id|zoneid»}/things"',
  'createPath: "/zones/{«zone_id|zoneid»}/things"',
  'list: { path: "/zones/{«zone_id|zoneid»}/things" }',
];
const IN_EVERY_OBJECT = [
  'list: { filters: { «label|lable»: "name" } }',
  'list: { filters: { zone_id: "zone", «label|lable»: "name" } }',
  'updateMethod: "«PATCH|PACTH»"',
  'update: ({ send }) => send(["«label|lable»"])',
  'update: ({ step }) => step(["«label|lable»"], async () => {})',
  'update: ({ write }) => write({ method: "«POST|PSOT»" })',
  'async update({ limit }) { limit("«90s|90»"); }',
];

const declare = (kind, fields) => `${kind}({ ...common, ...{ ${KINDS[kind]} }, ${fields} })`;
const TYPOS = [
  ...Object.keys(KINDS).flatMap((kind) => IN_EVERY_KIND.map((fields) => declare(kind, fields))),
  ...OBJECT_KINDS.flatMap((kind) => IN_EVERY_OBJECT.map((fields) => declare(kind, fields))),
  ...OBJECT_KINDS.flatMap((kind) => IN_PATHS.map((fields) => declare(kind, fields))),
  ...["keyed", "setting", "run"].map((kind) => declare(kind, 'key: ["«label|lable»"]')),
  declare("entity", 'uniqueBy: ["«label|lable»"]'),
  declare("entity", '...partRoute("/zones/{«zone_id|zoneid»}/things")'),
  `lookupOf(${declare("entity", "")}, { doc: "", by: ["id", "«label|lable»"] })`,
  'limitFor("wait", null, "«5m|5 min»")',
];

/** The compiler's errors, by line. */
const errors = new Map();
const firstLine = PREAMBLE.split("\n").length;

beforeAll(() => {
  const folder = mkdtempSync(join(tmpdir(), "frostmoln-typos-"));
  const lines = TYPOS.flatMap((code) => ["$1", "$2"].map((which) => `${code.replace(/«(.*)\|(.*)»/, which)};`));
  writeFileSync(join(folder, "service.ts"), PREAMBLE + lines.join("\n"));
  const config = {
    extends: join(ROOT, "tsconfig.json"),
    compilerOptions: { typeRoots: [join(ROOT, "node_modules/@types")] },
    include: ["service.ts"],
  };
  writeFileSync(join(folder, "tsconfig.json"), JSON.stringify(config));
  const tsc = join(ROOT, "node_modules/.bin/tsc");
  const { stdout } = spawnSync(tsc, ["--pretty", "false"], { cwd: folder, encoding: "utf8" });
  rmSync(folder, { recursive: true });
  for (const [message, line] of stdout.matchAll(/^service\.ts\((\d+),.*/gm)) errors.set(Number(line), message);
});

test.each(TYPOS.map((code, index) => [code, firstLine + 2 * index]))("%s", (_, line) => {
  expect(errors.get(line), "As meant, it should compile").toBeUndefined();
  expect(errors.has(line + 1), "The typo should not compile").toBe(true);
});

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";

/** The other folders of src/ that each one may import. Files directly in src/ put these together, and may import any. */
const MAY_IMPORT: Readonly<Record<string, readonly string[]>> = {
  runtime: [],
  framework: ["runtime"],
  plugin: ["runtime", "framework"],
  net: ["runtime"],
  api: ["runtime", "net"],
  ssh: ["runtime", "net"],
  userdata: ["runtime"],
  engine: ["runtime", "framework", "api"],
  services: ["runtime", "framework", "engine", "api", "net", "ssh", "userdata"],
  mock: ["runtime"],
  export: ["runtime", "framework", "engine", "api"],
  cli: ["runtime", "mock", "framework", "engine", "export"],
};

/** The second is for the `check` command alone, so that no other launch loads it. */
const ENGINE_ENTRIES = ["engine/index.ts", "engine/check/index.ts"];

/** What imports what. */
type Graph = ReadonlyMap<string, readonly string[]>;

/** A relative path in a static, type-only or dynamic import, in a re-export, or in a `require`. */
const RELATIVE_IMPORT = /\b(?:from|import|require)\s*\(?\s*["'`](\.\.?(?:\/[^"'`]*)?)["'`]/g;
const COMMENT_LINE = /^\s*(?:\/\/|\/\*\*|\* ).*$/gm;

/** Each breach of the import rules under `src`, as a sentence. Paths are relative to that folder. */
export function importViolations(src: string): string[] {
  const files = readImports(src);
  const imports = [...files].flatMap(([from, targets]) => targets.map((to) => ({ from, to })));

  const services = new Map<string, string[]>();
  for (const { from, to } of imports) {
    const [importer, imported] = [serviceOf(from), serviceOf(to)];
    if (!importer || !imported || importer === imported) continue;
    services.set(importer, [...new Set(services.get(importer)).add(imported)]);
  }

  return [
    ...imports.flatMap(({ from, to }) => {
      const rule = brokenRule(from, to);
      return rule ? [`${from} imports ${to}, but ${rule}.`] : [];
    }),
    ...circles(files).map((circle) => `These files import in a circle: ${circle}.`),
    ...circles(services).map((circle) => `These services import in a circle: ${circle}.`),
  ];
}

function readImports(src: string): Graph {
  const files = readdirSync(src, { recursive: true, encoding: "utf8" })
    .map((path) => path.replaceAll("\\", "/"))
    .filter((path) => /\.[cm]?ts$/.test(path))
    .sort();
  const resolve = (path: string) =>
    [`${path.replace(/\.js$/, "")}.ts`, posix.join(path, "index.ts")].find((file) => existsSync(join(src, file))) ??
    path;
  const importsOf = (file: string) => {
    const matches = readFileSync(join(src, file), "utf8").replace(COMMENT_LINE, "").matchAll(RELATIVE_IMPORT);
    return [...new Set([...matches].map(([, path = ""]) => resolve(posix.join(posix.dirname(file), path))))];
  };
  return new Map(files.map((file) => [file, importsOf(file)]));
}

const folderOf = (path: string) => /^([^/]+)\//.exec(path)?.[1];
const serviceOf = (path: string) => /^((?:mock\/)?services\/[^/]+)\//.exec(path)?.[1];

function brokenRule(from: string, to: string): string | undefined {
  const folder = folderOf(from);
  if (!folder) return undefined;
  const allowed = MAY_IMPORT[folder];
  if (!allowed) return `${folder} is not listed in scripts/import-rules.ts`;
  if (to === "version.ts" && folder !== "runtime") return undefined;
  if (![folder, ...allowed].includes(folderOf(to) ?? "")) {
    return `${folder} may import ${allowed.length > 0 ? `only ${allowed.join(", ")}` : "no other folder"}`;
  }
  if (folder !== "engine" && folderOf(to) === "engine" && !ENGINE_ENTRIES.includes(to)) {
    return "the engine is imported only through its index.ts";
  }
  const [importer, imported] = [serviceOf(from), serviceOf(to)];
  if (importer && imported && importer !== imported && to !== `${imported}/shared.ts`) {
    return "a service may import another only through its shared.ts";
  }
  return undefined;
}

/** One circle for each import that leads back to where a depth-first walk came from. */
function circles(graph: Graph): string[] {
  const found: string[] = [];
  const visited = new Set<string>();
  function visit(node: string, trail: readonly string[]): void {
    if (trail.includes(node)) found.push([...trail.slice(trail.indexOf(node)), node].join(" -> "));
    if (visited.has(node)) return;
    visited.add(node);
    for (const next of graph.get(node) ?? []) visit(next, [...trail, node]);
  }
  for (const node of graph.keys()) visit(node, []);
  return found;
}

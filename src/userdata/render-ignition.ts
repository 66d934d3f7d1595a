import { checkResult } from "./butane/check-result";
import { butaneSchema } from "./butane/schema";
import { translateButane } from "./butane/translate";
import { findVersion, specOf } from "./butane/versions";
import { legacySchema } from "./container-linux/schema";
import { translateLegacy } from "./container-linux/translate";
import { refuseRepeatedKeys } from "./ignition/decode";
import { PLACE, type Placed } from "./ignition/fields";
import type { LocalFiles } from "./ignition/local-files";
import { merge } from "./ignition/merge";
import { createReport, type Report } from "./ignition/report";
import { serialize } from "./ignition/serialize";
import { type IgnitionVersion, LEGACY_VERSION } from "./ignition/versions";
import { firstProblems, type Problem, type Rendering, refuseOversize, refuseTooMany, UserDataError } from "./problem";
import type { AliasBudget } from "./yaml/anchors";
import { childOf, isNull, textOf } from "./yaml/node";
import { readYaml, type YamlDocument } from "./yaml/read-yaml";

export interface IgnitionOptions {
  snippets?: readonly string[];
  /** Makes warnings errors. */
  strict?: boolean;
  pretty?: boolean;
  filesDir?: string;
  version?: IgnitionVersion;
}

interface Document {
  yaml: YamlDocument;
  root: Placed;
  variant: string;
  report: Report;
}

/** What ct writes for every Butane version that it knows. */
const DEFAULT_SPEC = 4;
const rootKeys = new Set([...butaneSchema.fields.keys(), ...legacySchema.fields.keys()]);

/** Renders Butane or Container Linux Config as Ignition JSON. Throws a UserDataError. */
export function renderIgnition(content: string, options: IgnitionOptions = {}): Rendering {
  const { snippets = [] } = options;
  refuseTooMany("snippets", snippets.length);
  refuseOversize(snippets.length > 0 ? "content and snippets" : "content", [content, ...snippets]);
  const budget = { spent: 0 };
  const main = readDocument(content, "content", budget);
  const others = snippets.map((snippet, index) => readDocument(snippet, `snippets[${index}]`, budget));
  for (const { root, variant, report } of others) {
    if (main.variant && !variant) {
      report.error(
        [root],
        "A snippet has no variant",
        "A snippet of a Butane document needs its own `variant` and `version`. Add them.",
      );
    } else if (variant && !main.variant) {
      const advice = "Add `variant` and `version` to the content, or remove them here.";
      report.error([root, "variant"], "A Butane snippet is given for a Container Linux Config", advice);
    }
    report.stopOnErrors();
  }

  const files = { directory: options.filesDir, bytes: 0, count: 0 };
  const { text, warnings: ofMerge } = (main.variant ? renderButane : renderLegacy)(main, others, files, options);
  const warnings = firstProblems([...[main, ...others].flatMap(({ report }) => report.warnings), ...ofMerge]);
  if (options.strict && warnings.length > 0) throw new UserDataError(warnings);
  return { text, warnings };
}

function readDocument(text: string, source: string, budget: AliasBudget): Document {
  const yaml = readYaml(text, { source, dialect: "go", rootKeys, budget });
  const root = { [PLACE]: { node: yaml.root, path: [] } };
  const report = createReport(source);
  const variant = childOf(yaml.root, "variant");
  if (yaml.root.kind === "map") refuseRepeatedKeys(yaml.root, [], report);
  else if (!isNull(yaml.root)) {
    const advice =
      "Start it with `variant` and `version`, and put a script under `storage.files` with a unit that runs it.";
    report.error([root], "The document is not a YAML mapping", advice);
  }
  if (variant && variant.kind !== "scalar")
    report.error([root, "variant"], "A value has the wrong type", "Write `fcos` or `flatcar`.");
  report.stopOnErrors();
  return { yaml, root, variant: textOf(variant), report };
}

function renderButane(main: Document, others: Document[], files: LocalFiles, options: IgnitionOptions): Rendering {
  if (options.version === LEGACY_VERSION) throw wrongVersion("Butane gives Ignition 3.0.0 and later");
  let spec = DEFAULT_SPEC;
  const translate = ({ yaml, root, variant, report }: Document) => {
    const version = findVersion(root, variant, textOf(childOf(yaml.root, "version")), report);
    spec = Math.max(spec, version?.spec ?? 0);
    report.stopOnErrors();
    return version ? translateButane(yaml, version, files, report) : {};
  };
  const config = merge(butaneSchema, [main, ...others].map(translate));
  if (options.version) spec = Number(options.version.split(".")[1]);

  const report = createReport("the merged document");
  if (others.length > 0 || options.version) checkMerged(() => checkResult(config, spec, report), others.length > 0);
  const said = new Set([main, ...others].flatMap(({ report }) => report.warnings.map(identify)));
  const layout = { pretty: options.pretty ?? false, emptyObjects: spec <= DEFAULT_SPEC };
  const versioned = { ...config, ignition: { ...config.ignition, version: `3.${spec}.0` } };
  return {
    text: serialize(butaneSchema, versioned, { ...layout, has: (field) => specOf(field) <= spec }),
    warnings: report.warnings.filter((warning) => !said.has(identify(warning))),
  };
}

const identify = ({ source, line, summary }: Problem) => `${source} ${line} ${summary}`;

function checkMerged(check: () => void, hasSnippets: boolean): void {
  try {
    check();
  } catch (error) {
    if (!hasSnippets || !(error instanceof UserDataError)) throw error;
    const note = "Each document is valid alone: this shows in the merged result.";
    throw new UserDataError(error.problems.map((problem) => ({ ...problem, detail: `${problem.detail} ${note}` })));
  }
}

/** Lists only add up here, and no check spans two items, so valid documents give a valid result. */
function renderLegacy(main: Document, others: Document[], files: LocalFiles, options: IgnitionOptions): Rendering {
  if (options.version && options.version !== LEGACY_VERSION) {
    throw wrongVersion(
      `A document with no \`variant\` is a Container Linux Config, which gives only ${LEGACY_VERSION}`,
    );
  }
  const layers = [main, ...others].map(({ yaml, report }) => translateLegacy(yaml, files, report));
  const config = merge(legacySchema, layers);
  const references = layers.map(({ ignition }) => ignition?.config);
  const report = createReport("content");
  for (const lost of references.slice(0, -1)) {
    if (!lost?.append?.length && !lost?.replace) continue;
    report.warn([lost], "A snippet erases `ignition.config`", "Only that of the last snippet counts. Move it there.");
  }
  const versioned = { ...config, ignition: { ...config.ignition, config: references.at(-1), version: LEGACY_VERSION } };
  const layout = { pretty: options.pretty ?? false, emptyObjects: true, has: () => true };
  return { text: serialize(legacySchema, versioned, layout), warnings: report.warnings };
}

function wrongVersion(cause: string): UserDataError {
  const detail = `${cause}. Change \`ignition_version\`, or leave it out.`;
  return new UserDataError([{ source: "content", summary: "The document cannot give that Ignition version", detail }]);
}

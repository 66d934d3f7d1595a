import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../scripts/paths";

const FENCED = /^( *)(```+|~~~+)(.*)\n([\s\S]*?)^ *\2$/gm;

export const readPage = (page) => readFileSync(join(ROOT, page), "utf8");

function kindOf(language, code) {
  if (["sh", "shell", "bash", "console"].includes(language)) return "shell";
  if (language !== "hcl" && language !== "terraform") return language;
  if (/^(provider_installation|credentials|plugin_cache_dir)\b/m.test(code)) return "cli-configuration";
  if (/^run "/m.test(code)) return "module-test";
  return /^list "/m.test(code) ? "query" : "configuration";
}

/** The code blocks in a page's text. `where` is the page and line, for a failure to name. */
export const parseBlocks = (page, text) =>
  [...text.matchAll(FENCED)].map(({ 1: indent, 3: language, 4: body, index }) => {
    const code = body.replace(new RegExp(`^${indent}`, "gm"), "");
    const where = `${page}:${text.slice(0, index).split("\n").length}`;
    return { page, pageText: text, where, language, code, kind: kindOf(language, code) };
  });

const PAGES = ["README.md", ...readdirSync(join(ROOT, "docs/guides")).map((file) => `docs/guides/${file}`)];
export const BLOCKS = PAGES.flatMap((page) => parseBlocks(page, readPage(page)));
export const blocksOf = (...kinds) => BLOCKS.filter(({ kind }) => kinds.includes(kind));

/** The code of the one block on a page that contains `text`, for a test that runs it or compares it with real output. */
export function codeBlock(page, text) {
  const found = BLOCKS.filter((block) => block.page === page && block.code.includes(text));
  if (found.length !== 1) throw new Error(`${found.length} code blocks in ${page} contain ${JSON.stringify(text)}.`);
  return found[0].code;
}

// Turns an OpenSSH client config into directives, and finds the files that it includes.
import { readdir, stat } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { LineType, parse } from "ssh-config";
import { localPath } from "../local-path";
import { matchesWildcard } from "./patterns";
import { readLines } from "./text-file";

export interface Directive {
  /** In lower case. */
  keyword: string;
  values: string[];
  /** The file and the line, for messages. */
  place: string;
}

/** The directives with these keywords. Others are not parsed, so whatever OpenSSH adds cannot break a login. */
export async function readDirectives(file: string, keywords: readonly string[]): Promise<Directive[]> {
  return (await readLines(file, "the ssh config")).flatMap((line, index) => {
    const [, word = "", rest = ""] = /^(\w+)(?:\s*=\s*|\s+|$)(.*)/s.exec(line) ?? [];
    const keyword = word.toLowerCase();
    if (!keywords.includes(keyword)) return [];
    const place = `${file}, line ${index + 1}`;
    // The library would rewrite a command's quotes and equals signs, which belong to the shell.
    const values = (keyword === "proxycommand" ? [rest] : valuesOf(`${keyword} ${rest}`)).filter(Boolean);
    if (values.length === 0) throw new Error(`${place}: ${word} lacks a value, or a closing quote.`);
    return [{ keyword, values, place }];
  });
}

function valuesOf(line: string): string[] {
  try {
    const [parsed] = parse(line);
    if (parsed?.type !== LineType.DIRECTIVE) return [];
    const values = typeof parsed.value === "string" ? [parsed.value] : parsed.value.map(({ val }) => val);
    // OpenSSH also takes single quotes, and a backslash before a space.
    return values.map((value) => value.replace(/^'(.*)'$/, "$1").replaceAll("\\ ", " "));
  } catch {
    return [];
  }
}

/** The files that an Include names, in order. As in OpenSSH, a relative path starts at ~/.ssh. */
export async function includedFiles(pattern: string): Promise<string[]> {
  const found = await expand(resolve(localPath("~/.ssh"), localPath(pattern)));
  const kinds = await Promise.all(found.map((path) => stat(path).catch(() => undefined)));
  return found.filter((_, index) => kinds[index]?.isFile());
}

async function expand(pattern: string): Promise<string[]> {
  if (!/[*?]/.test(pattern)) return [pattern];
  const name = pattern.slice(pattern.lastIndexOf("/") + 1);
  const matches = (entry: string) => matchesWildcard(name, entry) && (name.startsWith(".") || !entry.startsWith("."));
  const paths: string[] = [];
  for (const parent of await expand(dirname(pattern))) {
    const entries = await readdir(parent).catch(() => []);
    paths.push(
      ...entries
        .filter(matches)
        .sort()
        .map((entry) => join(parent, entry)),
    );
  }
  return paths;
}

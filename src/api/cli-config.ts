import { readFile, realpath, rename, rm, stat, writeFile } from "node:fs/promises";
import * as v from "valibot";
import { type Document, isAlias, isMap, LineCounter, parseDocument, YAMLMap } from "yaml";
import { ApiError } from "./api-error";

const MAX_FILE_BYTES = 2 ** 20;

export interface Tokens {
  readonly access: string;
  readonly refresh: string | undefined;
  /** Unix seconds; 0 is unknown. */
  readonly expiresAt: number;
}

/** What the fm CLI's file says for one context. */
export interface CliLogin {
  readonly file: string;
  readonly context: string | undefined;
  readonly endpoint: string | undefined;
  readonly apiKey: string | undefined;
  readonly tokens: Tokens | undefined;
  /** Whether other users have access to the file. */
  readonly exposed: boolean;
}

// The CLI reads any scalar as text where it wants text, such as a context named 2024.
const text = v.nullish(v.pipe(v.union([v.string(), v.number()]), v.transform(String), v.trim()));
const section = {
  api_endpoint: text,
  credentials: v.nullish(
    v.object({ api_key: text, access_token: text, refresh_token: text, expires_at: v.nullish(v.number()) }),
  ),
};
const Config = v.nullish(
  v.object({
    ...section,
    current_context: text,
    contexts: v.nullish(v.record(v.string(), v.nullish(v.object(section)))),
  }),
  {},
);

async function parseFile(file: string) {
  const { size, mode } = await stat(file);
  if (size > MAX_FILE_BYTES) throw new Error("it is larger than 1 MiB");
  const source = await readFile(file, "utf8");
  if (source.includes("\0")) throw new Error("it is not UTF-8 text. Save it as UTF-8, not UTF-16");
  const lineCounter = new LineCounter();
  const document = parseDocument(source.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n"), { lineCounter, merge: true });
  // The messages of both parsers quote the file, which holds secrets.
  const [error] = document.errors;
  if (error) {
    const kind = error.code.toLowerCase().replaceAll("_", " ");
    throw new Error(`line ${lineCounter.linePos(error.pos[0]).line} is not valid YAML (${kind})`);
  }
  const parsed = v.safeParse(Config, contentsOf(document));
  if (!parsed.success) throw new Error(`${v.getDotPath(parsed.issues[0]) ?? "its top level"} has the wrong type`);
  return { document, config: parsed.output, mode, lineEnd: source.includes("\r\n") ? "\r\n" : "\n" };
}

function contentsOf(document: Document): unknown {
  try {
    return document.toJS();
  } catch {
    throw new Error("an alias in it cannot be resolved");
  }
}

/** Null if there is no such file. */
export async function readCliLogin(file: string, wantedContext: string | null): Promise<CliLogin | null> {
  const parsed = await parseFile(file).catch((error: NodeJS.ErrnoException) => {
    if (error.code === "ENOENT") return null;
    throw new ApiError(`Cannot read the fm CLI file ${file}: ${error.message}. Fix it, or set api_key instead.`);
  });
  if (!parsed) return null;

  const { config, mode } = parsed;
  const contexts = new Map(Object.entries(config.contexts ?? {}));
  if (wantedContext !== null && !contexts.has(wantedContext)) {
    const names = [...contexts.keys()].join(", ") || "none";
    throw new ApiError(`cli_context is "${wantedContext}", but ${file} has no such context. It has: ${names}.`);
  }
  const name = wantedContext ?? config.current_context ?? "";
  const own = contexts.get(name)?.credentials;
  const { api_key, access_token, refresh_token, expires_at } =
    (own?.api_key || own?.access_token ? own : config.credentials) ?? {};
  return {
    file,
    context: contexts.has(name) ? name : undefined,
    endpoint: contexts.get(name)?.api_endpoint || config.api_endpoint || undefined,
    apiKey: api_key || undefined,
    tokens: access_token
      ? { access: access_token, refresh: refresh_token || undefined, expiresAt: expires_at ?? 0 }
      : undefined,
    exposed: process.platform !== "win32" && (mode & 0o077) !== 0,
  };
}

/** Edits the document in place, so that comments and unknown keys stay, and swaps the file in one step. */
export async function writeTokens({ file, context }: CliLogin, spent: string, tokens: Tokens): Promise<void> {
  const { document, config, lineEnd } = await parseFile(file);
  // Any copy of the spent token that stayed behind would revoke the whole login when it is next used.
  const places = Object.entries(config.contexts ?? {})
    .filter(([name, other]) => name === context || other?.credentials?.refresh_token === spent)
    .map(([name]) => ["contexts", name, "credentials"]);
  if (context === undefined || context === config.current_context || config.credentials?.refresh_token === spent) {
    places.push(["credentials"]);
  }
  for (const place of places) {
    const credentials = mapAt(document, place);
    credentials.set("access_token", tokens.access);
    credentials.set("refresh_token", tokens.refresh);
    credentials.set("expires_at", tokens.expiresAt);
  }

  const target = await realpath(file);
  const temporary = `${target}.${process.pid}.tmp`;
  try {
    const source = document.toString({ lineWidth: 0 }).replaceAll("\n", lineEnd);
    await writeFile(temporary, source, { flag: "wx", mode: 0o600, flush: true });
    await rename(temporary, target);
  } finally {
    await rm(temporary, { force: true });
  }
}

function mapAt(document: Document, keys: readonly string[]): YAMLMap {
  if (!isMap(document.contents)) throw new Error("the file is no longer a YAML mapping");
  return keys.reduce<YAMLMap>((parent, name) => {
    const key = parent.items.find((pair) => String(pair.key) === name)?.key ?? name;
    const node = parent.get(key, true);
    const child = isAlias(node) ? node.resolve(document) : node;
    if (isMap(child)) return child;
    const made = new YAMLMap();
    parent.set(key, made);
    return made;
  }, document.contents);
}

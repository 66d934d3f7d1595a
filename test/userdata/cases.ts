import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";

const ROOT = join(import.meta.dirname, "../fixtures/ignition-cases");

/** `input.yaml line 3: …` becomes `content, line 3`. */
const placesIn = (text) =>
  [...text.matchAll(/^(?:input|snippet-(\d+))\.yaml line (\d+)/gm)].map(
    ([, snippet, line]) => `${snippet ? `snippets[${snippet - 1}]` : "content"}, line ${line}`,
  );

export const cases = readdirSync(ROOT, { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map(({ name }) => {
    const dir = join(ROOT, name);
    const read = (file) => (existsSync(join(dir, file)) ? readFileSync(join(dir, file), "utf8") : "");
    const snippetFiles = readdirSync(dir)
      .filter((file) => file.startsWith("snippet-"))
      .sort();
    return {
      name,
      dir,
      content: read("input.yaml"),
      snippetFiles,
      snippets: snippetFiles.map(read),
      filesDir: existsSync(join(dir, "files")) ? join(dir, "files") : undefined,
      json: read("expected.json"),
      errors: placesIn(read("expected-error.txt")),
      // The original tools let this one pass in silence.
      warnings: name === "script-silent-truncation" ? ["content, line 8"] : placesIn(read("expected-warnings.txt")),
    };
  });

/** The JSON text with each gzip stream replaced by what it holds. */
export const unzipped = (json) =>
  json.replaceAll(
    /base64,(H4sI[^"]*)/g,
    (_, data) => `gzip,${gunzipSync(Buffer.from(data, "base64")).toString("hex")}`,
  );

export function bytesOf({ source, compression }) {
  const data = source.slice(source.indexOf(",") + 1);
  const bytes = source.startsWith("data:;base64,")
    ? Buffer.from(data, "base64")
    : Buffer.from(unescape(data), "latin1");
  return compression === "gzip" ? gunzipSync(bytes) : bytes;
}

import { createHash } from "node:crypto";
import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type BuildOptions, build, type OutputFile, type Plugin } from "esbuild";
import { deflate } from "pako";
import type { AnyProvider } from "../src/framework/provider";
import { joinProgram } from "../src/runtime/packed";
import { generateProtocol } from "./generate-protocol";
import { notices } from "./notices";
import { EXECUTABLE, ROOT } from "./paths";

/** Large packages that most launches never use. Each is compiled apart, when it is first required. */
const HEAVY = ["ssh2", "re2js", "yaml", "pako", "socks", "tar-stream", "undici", "ignore", "diff"];

/** The parts of undici that src/net/undici.ts names. All of it would take several times as long to load. */
const UNDICI = `
  const Dispatcher = require("undici/lib/dispatcher/dispatcher");
  Dispatcher.prototype.request = require("undici/lib/api/api-request");
  Dispatcher.prototype.connect = require("undici/lib/api/api-connect");
  module.exports = {
    Dispatcher,
    Pool: require("undici/lib/dispatcher/pool"),
    get ProxyAgent() { return require("undici/lib/dispatcher/proxy-agent") },
    interceptors: { decompress: require("undici/lib/interceptor/decompress") },
  }`;

/** Optional: native add-ons, what grpc-js needs for channelz, and `long`, without which an int64 is a number. */
const LEFT_OUT = ["*.node", "cpu-features", "@grpc/proto-loader", "long"];

const common = {
  absWorkingDir: ROOT,
  bundle: true,
  platform: "node",
  target: "node20",
  format: "cjs",
  write: false,
  metafile: true,
  legalComments: "none",
  logLevel: "error",
} satisfies BuildOptions;

/** One character beyond ASCII, which esbuild leaves in patterns, would make V8 hold the whole file at twice the size. */
function asciiLine(source: string): string {
  if (/[\r\n]/.test(source)) throw new Error("The bundle has a line break in it.");
  return source.replace(/[\u0080-\uffff]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

const textOf = (files: OutputFile[]) => files.map(({ text }) => text).join("");

/** The bytes of Node's own zlib vary with its version, and the lock file's hash would vary with them. */
const compressed = (data: Uint8Array | string) => Buffer.from(deflate(data)).toString("base64");

/** A fifth of the code, which Terraform never runs. It shares no state with the rest. */
const MOCK = "../mock/server";

/** What stands in for src/plugin/schema-answers.ts: its result. */
async function schemaAnswersSource<P>(provider?: AnyProvider<P>): Promise<string> {
  // This imports the generated codecs, so it cannot load any earlier.
  const { schemaAnswers } = await import("../src/plugin/schema-answers");
  const answers = provider ? schemaAnswers(provider) : schemaAnswers((await import("../src/provider")).frostmoln);
  const fields = Object.entries(await answers).map(
    ([name, bytes]) => `${name}: require("node:zlib").inflateSync(Buffer.from("${compressed(bytes)}", "base64"))`,
  );
  return `let answers; export const schemaAnswers = async () => (answers ??= { ${fields.join(", ")} })`;
}

const trimming = (answersSource: string): Plugin => ({
  name: "trimming",
  setup(self) {
    self.onResolve({ filter: /^\.\.\/mock\/server$/ }, () => ({ external: true }));
    self.onLoad({ filter: /plugin.schema-answers\.ts$/ }, () => ({ contents: answersSource }));
    // The gRPC server requires the whole client through this file, for channelz and ORCA services that are not served.
    self.onLoad({ filter: /grpc-js.build.src.make-client\.js$/ }, () => ({ contents: "" }));
    // Our requests use neither HTTP/2, nor fetch's forms, nor undici's own SOCKS client.
    self.onLoad({ filter: /undici.lib.(dispatcher.(client-h2|socks5-proxy-agent)|web.fetch.body)\.js$/ }, () => ({
      contents: "",
    }));
    self.onLoad({ filter: /ssh2.lib.protocol.crypto.poly1305\.js$/ }, () => ({
      contents: 'module.exports = require("./src/ssh/connect/plain-poly1305").loadPoly1305',
      resolveDir: ROOT,
    }));
  },
});

async function buildPart(name: string, contents: string, plugin: Plugin) {
  const { outputFiles, metafile } = await build({
    ...common,
    stdin: { contents, resolveDir: ROOT },
    minify: true,
    mainFields: ["module", "main"],
    external: [...LEFT_OUT, ...(name === "main" ? HEAVY : [])],
    plugins: [plugin],
    // Template literals would put line breaks into what must fit in a line comment, and a script has no import().
    supported: { "template-literal": false, "dynamic-import": false },
  });
  const source = `(function(require,module,exports,__dirname,__filename){${textOf(outputFiles).trimEnd()}})`;
  return { name, text: name === "main" ? asciiLine(source) : compressed(source), inputs: Object.keys(metafile.inputs) };
}

/** Where each part starts and ends once they are joined. */
function placesOf(parts: readonly { name: string; text: string }[]) {
  let end = 0;
  return Object.fromEntries(
    parts.map(({ name, text }) => {
      const start = end;
      end += text.length;
      return [name, [start, end]];
    }),
  );
}

/** Writes the whole provider as one file that needs nothing but Node. An entry that serves other types passes its `provider`. */
export async function bundle<P>(directory: string, entry = "src/main.ts", provider?: AnyProvider<P>): Promise<void> {
  generateProtocol();
  const plugin = trimming(await schemaAnswersSource(provider));
  const parts = await Promise.all([
    buildPart("main", `import "./${entry}"`, plugin),
    buildPart(MOCK, 'module.exports = require("./src/mock/server")', plugin),
    ...HEAVY.map((name) => buildPart(name, name === "undici" ? UNDICI : `module.exports = require("${name}")`, plugin)),
  ]);
  const packed = parts.map(({ text }) => text).join("");
  const buildId = createHash("sha256").update(packed).digest("hex").slice(0, 16);
  const launcher = await build({
    ...common,
    entryPoints: ["src/launcher.ts"],
    // An old Node must be able to parse it, to say that it is too old.
    target: "node8",
    define: { BUILD_ID: JSON.stringify(buildId), PLACES: JSON.stringify(placesOf(parts)) },
  });
  const program = joinProgram(`#!/usr/bin/env node\n${textOf(launcher.outputFiles)}`, `${packed}${buildId}`);

  mkdirSync(directory, { recursive: true });
  const path = join(directory, EXECUTABLE);
  // Terraform runs the first file that starts with the provider's name, so the unfinished one is named otherwise.
  const unfinished = join(directory, `.unfinished-${process.pid}`);
  writeFileSync(unfinished, program, { mode: 0o755 });
  renameSync(unfinished, path);
  writeFileSync(join(directory, "THIRD-PARTY-NOTICES.txt"), `${notices(parts.flatMap(({ inputs }) => inputs))}\n`);
}

import { createHash } from "node:crypto";
import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type BuildOptions, build } from "esbuild";
import { generateProtocol } from "./generate-protocol";
import { EXECUTABLE, ROOT } from "./paths";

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

/** Writes the whole provider as one file that needs nothing but Node. Returns its path and the files that went in. */
export async function bundle(directory: string): Promise<{ path: string; inputs: string[] }> {
  generateProtocol();
  const main = await build({
    ...common,
    entryPoints: ["src/main.ts"],
    minify: true,
    mainFields: ["module", "main"],
    // Optional native add-ons, and what grpc-js loads only for channelz and ORCA.
    external: ["*.node", "cpu-features", "@grpc/proto-loader"],
    // Keeps line breaks out of the output, which has to fit in a line comment.
    supported: { "template-literal": false },
  });
  const program = `(function(require,__dirname,__filename){${main.outputFiles[0].text.trimEnd()}})`;
  if (/[\n\r\u2028\u2029]/.test(program)) throw new Error("The bundle has a line break in it.");

  const launcher = await build({
    ...common,
    entryPoints: ["src/launcher.ts"],
    define: { BUILD_ID: JSON.stringify(createHash("sha256").update(program).digest("hex").slice(0, 16)) },
  });

  mkdirSync(directory, { recursive: true });
  const path = join(directory, EXECUTABLE);
  // Terraform runs the first file that starts with the provider's name, so the unfinished one is named otherwise.
  const unfinished = join(directory, `.unfinished-${process.pid}`);
  const text = `#!/usr/bin/env node\n${launcher.outputFiles[0].text}function PACKED_PROGRAM() {//${program}\n}\n`;
  writeFileSync(unfinished, text, { mode: 0o755 });
  renameSync(unfinished, path);
  return { path, inputs: Object.keys(main.metafile.inputs) };
}

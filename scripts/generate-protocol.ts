import { execFileSync } from "node:child_process";
import { mkdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { ROOT } from "./paths";

const SOURCES = ["proto/plugin.proto", "proto/tfplugin6.proto"].map((path) => join(ROOT, path));
const OUTPUT = join(ROOT, "src/plugin/generated/protocol.js");

/** Codecs are generated as plain code, so a launch builds none and V8's cache holds those in use. */
export function generateProtocol(): void {
  const generatedAt = statSync(OUTPUT, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (SOURCES.every((source) => statSync(source).mtimeMs < generatedAt)) return;
  mkdirSync(dirname(OUTPUT), { recursive: true });
  const without = ["create", "verify", "convert", "delimited", "typeurl", "service"].map((part) => `--no-${part}`);
  const options = ["--target", "static-module", "--wrap", "esm", "--dts", "--force-number", "--out", OUTPUT];
  execFileSync(process.execPath, [require.resolve("protobufjs-cli/bin/pbjs"), ...options, ...without, ...SOURCES]);
}

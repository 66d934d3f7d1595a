// The builds that are measured, each as a directory that Terraform can run a provider from.
import { mkdtempSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { build } from "esbuild";
import { bundle } from "../../scripts/bundle";
import { EXECUTABLE } from "../../scripts/paths";
import { ownNode } from "../../scripts/release/node-builds";
import { buildStandalone } from "../../scripts/release/standalone";
import { scriptPackage } from "../../src/cli/package-files";
import { schemaAnswers } from "../../src/plugin/schema-answers";
import { frostmoln } from "../../src/provider";
import { platformName } from "../../src/runtime/platform-name";
import { DIST, scratch } from "./rig";

const newDirectory = () => mkdtempSync(join(scratch, "build-"));

function unpacked(files) {
  const directory = newDirectory();
  for (const [name, data] of Object.entries(files)) writeFileSync(join(directory, name), data, { mode: 0o755 });
  return directory;
}

export const npmPackage = () => unpacked(scriptPackage(readFileSync(join(DIST, EXECUTABLE), "utf8")));
export const standalonePackage = async () => unpacked(await buildStandalone(platformName, ownNode(), DIST));

export async function cannedBuild() {
  const { provider, identities } = await schemaAnswers(frostmoln);
  const entryPoints = [join(import.meta.dirname, "canned-provider.ts")];
  const { outputFiles } = await build({ entryPoints, bundle: true, platform: "node", write: false });
  const program = `#!${process.execPath}\n${outputFiles[0].text}`;
  return unpacked({ [EXECUTABLE]: program, GetProviderSchema: provider, GetResourceIdentitySchemas: identities });
}

let oneByOne;
export function oneByOneBuild() {
  const directory = newDirectory();
  oneByOne ??= bundle(directory, "test/bench/one-by-one-provider.ts").then(() => directory);
  return oneByOne;
}

export async function baselineBuild(given) {
  if (!given) return { directory: await oneByOneBuild(), isGiven: false, name: "One request for each" };
  const directory = newDirectory();
  symlinkSync(resolve(given), join(directory, EXECUTABLE));
  return { directory, isGiven: true, name: process.env.BASELINE_NAME ?? "The given build" };
}

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { bundle } from "../../scripts/bundle";
import { findCli } from "../../scripts/tools/terraform";

/** Builds the provider for this run alone, and finds the CLIs once, before the workers would race to install them. */
async function prepare() {
  const scratch = mkdtempSync(join(tmpdir(), "frostmoln-test-"));
  await bundle(join(scratch, "dist"));
  const ci = process.env.CI === "true";
  const clis = {
    default: await findCli(ci ? "newest" : "default"),
    modern: await findCli(ci ? "newest" : "modern"),
    ...(ci && { "1.10": await findCli("1.10"), "1.11": await findCli("1.11"), tofu: await findCli("tofu") }),
  };
  return { scratch, clis };
}

export default async function setup({ provide }) {
  // Each project loads this module anew, and they share one build.
  globalThis.preparedForTests ??= prepare();
  const { scratch, clis } = await globalThis.preparedForTests;
  provide("scratch", scratch);
  provide("clis", clis);
  return () => rmSync(scratch, { recursive: true, force: true });
}

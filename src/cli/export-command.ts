import { parseArgs } from "node:util";
import { setFlagsFromString } from "node:v8";
import type { PlatformProvider } from "../engine";
import { exportTenant } from "../export";
import type { Services } from "../export/catalog";
import { requireEmptyDirectory, writeProject } from "../export/directory";
import { isWhole, missingText, reportText } from "../export/report";
import { printable } from "../framework/diagnostics";
import type { AnyProvider } from "../framework/provider";
import { messageOf } from "../runtime/errors";
import { say, signInReadOnly } from "./sign-in";

const USAGE = "Usage: terraform-provider-frostmoln export DIR [--only SERVICE|TYPE,...] [--tag KEY=VALUE]";

/** The exit status when files were written, and something is missing from them. */
const NOT_WHOLE = 2;

function readTags(flags: readonly string[]): Map<string, string> {
  const tags = new Map<string, string>();
  for (const flag of flags) {
    const [, key, value = ""] = /^([^=]+)=(.*)$/s.exec(flag.normalize()) ?? [];
    if (key === undefined) throw new Error(`--tag takes KEY=VALUE, and got ${JSON.stringify(flag)}.`);
    if ((tags.get(key) ?? value) !== value) throw new Error(`--tag has two values for ${key}, and no object has both.`);
    tags.set(key, value);
  }
  return tags;
}

function readFlags(args: string[]) {
  try {
    const options = { only: { type: "string", multiple: true }, tag: { type: "string", multiple: true } } as const;
    const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
    const [directory] = positionals;
    if (!directory || positionals.length > 1) throw new Error("Name one directory to write to.");
    const only = (values.only ?? []).flatMap((flag) => flag.split(",").map((word) => word.trim()));
    return { directory, only, tags: readTags(values.tag ?? []) };
  } catch (cause) {
    throw new Error(`${messageOf(cause)}\n${USAGE}`, { cause });
  }
}

/** A signal that has a handler waits for work that does not yield. */
function withoutInterruption(work: () => void): void {
  const signals = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
  const ignore = () => {};
  for (const signal of signals) process.on(signal, ignore);
  try {
    work();
  } finally {
    for (const signal of signals) process.off(signal, ignore);
  }
}

/** Gives the report and the exit status. Nothing is written until everything has been read. */
export async function exportToDirectory<P extends PlatformProvider>(
  args: string[],
  provider: AnyProvider<P>,
  services: Services,
) {
  const { directory, ...filters } = readFlags(args);
  requireEmptyDirectory(directory);
  const { context, api } = await signInReadOnly(provider);
  const request = { ...filters, services, source: provider.source, progress: say };
  const result = await exportTenant(request, { ...context, api });
  if (result.blocks.length === 0 && !isWhole(result)) {
    throw new Error(printable(`Nothing could be exported, so nothing was written.\n${missingText(result)}`));
  }
  withoutInterruption(() => writeProject(directory, result.files));
  return { report: printable(reportText(result, directory)), status: isWhole(result) ? 0 : NOT_WHOLE };
}

export async function runExportCommand<P extends PlatformProvider>(
  ...command: Parameters<typeof exportToDirectory<P>>
): Promise<void> {
  // V8 would let garbage grow to several times the size of what is in use.
  setFlagsFromString("--heap-growing-percent=25");
  const { report, status } = await exportToDirectory(...command);
  // Idle connections would keep the process alive.
  process.stdout.write(`\n${report}\n`, () => process.exit(status));
}

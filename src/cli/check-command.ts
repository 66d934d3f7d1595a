import { parseArgs } from "node:util";
import type { PlatformProvider } from "../engine";
import { checkAccount, type Row } from "../engine/check";
import { printable } from "../framework/diagnostics";
import type { AnyProvider } from "../framework/provider";
import { messageOf } from "../runtime/errors";
import { version } from "../version";
import { say, signInReadOnly } from "./sign-in";

function readFlags(args: string[]) {
  try {
    return parseArgs({ args, options: { json: { type: "boolean" } } }).values;
  } catch (cause) {
    throw new Error(`${messageOf(cause)}\nUsage: terraform-provider-frostmoln check [--json]`, { cause });
  }
}

function table(rows: readonly Row[]): string {
  const width = Math.max(...rows.map(({ type }) => type.length));
  const lines = rows.map(
    ({ type, verdict, details }) =>
      `${type.padEnd(width)}  ${[verdict, details.join("; ")].filter(Boolean).join(": ")}`,
  );
  const verdicts = [...new Set(rows.map(({ verdict }) => verdict))].sort();
  const totals = verdicts.map((verdict) => `${verdict}: ${rows.filter((row) => row.verdict === verdict).length}`);
  return [`terraform-provider-frostmoln ${version}`, "", ...lines, "", totals.join(", ")].join("\n");
}

/** Only the result goes to stdout. It holds nothing of the account, so it can be pasted into a bug report. */
export async function runCheckCommand<P extends PlatformProvider>(
  args: string[],
  provider: AnyProvider<P>,
): Promise<void> {
  const { json } = readFlags(args);
  const { context, api } = await signInReadOnly(provider);
  const rows = await checkAccount(provider, context, api, (type, done, total) => say(`[${done}/${total}] ${type}`));
  const result = json ? JSON.stringify({ version, types: rows }, null, 2) : `\n${table(rows)}`;
  // Catalogues are the same for everyone, so they show nothing about the account.
  const hasCompared = rows.some(
    ({ type, verdict }) => !type.startsWith("data.") && ["fits", "differs"].includes(verdict),
  );
  if (!hasCompared) say("No object could be compared, so this run shows nothing. Use a credential that may read some.");
  const isClear = hasCompared && rows.every(({ verdict }) => verdict !== "differs");
  // Idle connections would keep the process alive.
  process.stdout.write(`${printable(result)}\n`, () => process.exit(isClear ? 0 : 1));
}

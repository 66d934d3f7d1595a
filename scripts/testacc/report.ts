import { version } from "../../src/version";

export const STEPS = ["apply", "shown", "plan", "tags", "import", "destroy"] as const;
export type Step = (typeof STEPS)[number];

/** The results of one example. A step with no result was not run. */
export class Row {
  readonly results: { [step in Step]?: "ok" | "FAILED" | "n/a" } = {};
  readonly notes = new Set<string>();

  constructor(readonly example: string) {}

  /** A failure stands, whatever is found later. */
  pass(step: Step): void {
    this.results[step] ??= "ok";
  }

  /** The reason goes into bug reports, so it must hold nothing of the account. */
  fail(step: Step, reason: string): void {
    this.results[step] = "FAILED";
    this.notes.add(`${step}: ${reason}`);
  }

  get verdict(): "passed" | "failed" | "not finished" {
    if (Object.values(this.results).includes("FAILED")) return "failed";
    return STEPS.every((step) => this.results[step]) ? "passed" : "not finished";
  }
}

function table(lines: readonly (readonly string[])[]): string[] {
  const width = (column: number) => Math.max(...lines.map((cells) => cells[column]?.length ?? 0));
  return lines.map((cells) =>
    cells
      .map((cell, column) => cell.padEnd(width(column)))
      .join("  ")
      .trimEnd(),
  );
}

export function formatReport(rows: readonly Row[], leftOut: ReadonlyMap<string, string>): string {
  const results = rows.map(({ example, results, notes }) => [
    example,
    ...STEPS.map((step) => results[step] ?? "-"),
    [...notes].join("; "),
  ]);
  const count = (verdict: Row["verdict"]) => `${verdict}: ${rows.filter((row) => row.verdict === verdict).length}`;
  const sections = [
    [`terraform-provider-frostmoln ${version}`],
    rows.length > 0 ? table([["example", ...STEPS], ...results]) : ["No example was run."],
    leftOut.size > 0 ? table([["left out", "because"], ...leftOut]) : [],
    [`${count("passed")}, ${count("failed")}, ${count("not finished")}, left out: ${leftOut.size}`],
  ];
  return sections.flatMap((lines) => (lines.length > 0 ? lines.join("\n") : [])).join("\n\n");
}

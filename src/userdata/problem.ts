import { limits, MIB } from "./limits";

/** Something wrong in a document. The texts name keys, never values: user data is secret. */
export interface Problem {
  /** Which document: `content`, `snippets[0]`, `part[1]`. */
  source: string;
  line?: number;
  /** Such as `storage.files[0].mode`. */
  path?: string;
  summary: string;
  /** What happens, and the advice. */
  detail: string;
  /** The machine may well work as meant, so this stays a warning where others are made errors. */
  advisory?: true;
}

export const problemAt = (
  { source, line }: Pick<Problem, "source" | "line">,
  summary: string,
  detail: string,
): Problem => ({
  source,
  line,
  summary,
  detail,
});

export class UserDataError extends Error {
  constructor(
    readonly problems: readonly Problem[],
    readonly pastLimit = false,
  ) {
    super(problems.map((problem) => `${problem.summary}. ${describeProblem(problem)}`).join("\n\n"));
  }
}

/** Terraform shows only the first of the warnings that share a summary, so each says where it is. */
export const headline = ({ summary, source, line }: Problem): string =>
  line ? `${summary} (line ${line} of ${source})` : summary;

export function describeProblem({ source, line, path, detail }: Problem): string {
  const place = [source, line && `line ${line}`, path && `at ${path}`].filter(Boolean).join(", ");
  return `In ${place}: ${detail}`;
}

export function refuseOversize(source: string, texts: readonly string[]): void {
  if (texts.reduce((sum, text) => sum + Buffer.byteLength(text), 0) <= limits.textBytes) return;
  const detail = `The limit is ${limits.textBytes / MIB} MiB of text. Have the machine download large files instead.`;
  throw new UserDataError([{ source, summary: "The user data is too large", detail }], true);
}

export function refuseTooMany(source: string, count: number): void {
  if (count <= limits.documents) return;
  const detail = `The limit is ${limits.documents}. Join some of them.`;
  throw new UserDataError([{ source, summary: "There are too many documents", detail }], true);
}

/** A key is shown only if it looks like one: anything else may be a line of a secret that lost its indentation. */
export const showKey = (key: string): string => (/^(?:[a-zA-Z][a-zA-Z_-]{0,30}\d{0,2}|<<)$/.test(key) ? key : "(key)");

export const formatPath = (steps: readonly (string | number)[]): string =>
  steps.map((step, index) => (typeof step === "number" ? `[${step}]` : `${index ? "." : ""}${showKey(step)}`)).join("");

export function firstProblems(problems: Iterable<Problem>): Problem[] {
  const first: Problem[] = [];
  for (const problem of problems) if (first.push(problem) === limits.reportedProblems) break;
  return first;
}

export interface Rendering {
  text: string;
  warnings: Problem[];
}

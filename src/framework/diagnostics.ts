import { stripVTControlCharacters } from "node:util";
import { messageOf } from "../runtime/errors";
import type { Schema } from "./attributes";
import { nestedSchema } from "./types";
import type { Path } from "./value";
import type { Name } from "./views";

export interface Diagnostic {
  readonly severity: "error" | "warning";
  readonly summary: string;
  readonly detail: string;
  readonly path: Path;
}

/** An attribute's name, or a path that starts with one. */
export type At<S = Schema> = Name<S> | readonly [Name<S>, ...Path];

export interface Report<S = Schema> {
  error(summary: string, detail: string, at?: At<S>): void;
  warn(summary: string, detail: string, at?: At<S>): void;
}

/** An error for the user: the summary names the problem, and the detail the object, the cause and the next step. */
export class Failure extends Error {
  constructor(
    readonly summary: string,
    readonly detail: string,
    readonly at?: string | Path,
  ) {
    super(`${summary}: ${detail}`);
  }
}

export interface Diagnostics extends Report {
  readonly all: readonly Diagnostic[];
  /** Records a thrown error. `summary` is used unless it is a `Failure`, which has its own. */
  caught(error: unknown, summary: string): void;
  failed(): boolean;
}

export function collectDiagnostics(schema: Schema = {}): Diagnostics {
  const all: Diagnostic[] = [];
  const add = (severity: Diagnostic["severity"]) => (summary: string, detail: string, at?: string | Path) => {
    const path = quotablePath(schema, typeof at === "string" ? [at] : (at ?? []));
    all.push({ severity, summary: printable(summary), detail: printable(detail), path });
  };
  const error = add("error");
  return {
    all,
    error,
    warn: add("warning"),
    caught: (thrown, summary) =>
      thrown instanceof Failure ? error(thrown.summary, thrown.detail, thrown.at) : error(summary, messageOf(thrown)),
    failed: () => all.some(({ severity }) => severity === "error"),
  };
}

/** Control characters could drive the terminal, and half a surrogate pair makes Terraform discard the answer. */
export const printable = (text: string): string =>
  stripVTControlCharacters(text)
    .replace(/(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu, "")
    .toWellFormed();

/** Terraform prints the line that a path points at, so a secret gets no path. Nor can a path enter a set. */
function quotablePath(schema: Schema, path: Path): Path {
  let scope: Schema | undefined = schema;
  for (const [index, step] of path.entries()) {
    if (typeof step !== "string") continue;
    const attribute: Schema[string] | undefined = scope?.[step];
    if (!attribute) return path.slice(0, index);
    if (attribute.sensitive || attribute.mode === "writeOnly") return [];
    if (attribute.type.kind === "set") return path.slice(0, index + 1);
    scope = nestedSchema(attribute.type);
  }
  return path;
}

import { ApiError } from "../api/api-error";
import { Failure, type Values } from "../framework";
import { requestField, textIn } from "./fields";
import type { AnyFound, ObjectType } from "./object-type";

/** Such as `instance "web"`. */
export function labelOf({ noun, nameAttribute = "name" }: ObjectType, known: Values): string {
  const name = textIn(known, nameAttribute) ?? textIn(known, "id");
  return name ? `${noun} ${JSON.stringify(name)}` : noun;
}

/** For the start of a sentence: "A volume", "An instance", "An SSH key". */
export const withArticle = (noun: string): string => `${/^([aeioAEIO]|S[S3]|Nginx)/.test(noun) ? "An" : "A"} ${noun}`;

/** Turns the API's error into one that names the object, the attribute at fault and the next step. */
export function explain(error: unknown, verb: string, type: ObjectType, known: Values): unknown {
  if (!(error instanceof ApiError)) return error;
  const { code, details } = error.facts;
  const named = verb === "create" || verb === "update" ? blame(error, type, known) : undefined;
  // A failed operation may have its code only within its text.
  const [, advice] =
    Object.entries(type.advice?.(verb, known, error.facts) ?? {}).find(
      ([key]) => [code, details?.reason, named].includes(key) || error.message.includes(key),
    ) ?? [];
  const { text, at } = typeof advice === "object" ? advice : { text: advice, at: named };
  const detail = [error.message, at && `The argument at fault is ${at}.`, text];
  return new Failure(`Cannot ${verb} ${labelOf(type, known)}`, detail.filter(Boolean).join("\n\n"), at);
}

function blame({ facts, message }: ApiError, { attributes, tags }: ObjectType, known: Values): string | undefined {
  const field = facts.field?.replace(/[.[].*/s, "");
  if (field) {
    if (tags && [tags.field, "tags"].includes(field)) return "tags";
    const named = Object.entries(attributes).find(([name, attribute]) =>
      [name, requestField(name, attribute), requestField(name, { ...attribute, sendAs: undefined })].includes(field),
    );
    if (named) return named[0];
  }
  if (facts.outcomeUnknown || facts.retryable) return undefined;
  // A failed operation names no field, but it tends to quote the value that it objects to.
  const words = new Set<unknown>(
    (message.split(/ \(HTTP |\n/)[0] ?? "").split(/[\s"',;()]+/).map((word) => word.replace(/[.:]$/, "")),
  );
  const quoted = Object.entries(attributes).filter(
    ([name, { mode }]) =>
      name !== "name" && mode !== "computed" && [known[name]].flat().some((one) => one && words.has(one)),
  );
  return quoted.length === 1 ? quoted[0]?.[0] : undefined;
}

/** Lists objects that may be the user's, each with the command that brings it into state. */
export function importCommands(
  type: ObjectType,
  typeName: string,
  known: Partial<Values>,
  objects: readonly Partial<Pick<AnyFound, "id" | "status" | "createdAt">>[],
): string {
  const lines = objects.map(({ id, status, createdAt }) => {
    const parts = type.key ? known : { ...known, id };
    const importId = type.identity.map((name) => textIn(parts, name)).join("/");
    const facts = [status, createdAt && `created ${createdAt}`].filter(Boolean).join(", ");
    return `  terraform import ${typeName}.NAME ${shellWord(importId)}${facts && `  # ${facts.replace(/\s/g, " ")}`}`;
  });
  return lines.join("\n");
}

const shellWord = (text: string) => (/^[\w./:-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

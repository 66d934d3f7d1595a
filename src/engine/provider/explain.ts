import type { ApiError } from "../../api/api-error";
import { Failure, type Values } from "../../framework";
import { requestField, textIn } from "../codec/fields";
import type { AnyObject, ObjectType, ResourceType } from "../declare/object-type";
import type { Verb } from "../declare/timeouts";

/** The resource that some work is about. */
export interface Subject {
  readonly type: ResourceType;
  readonly verb: Verb | "read" | "list";
  readonly known: Values;
}

/** Such as `instance "web"`. */
export function labelOf({ noun, nameAttribute = "name" }: ResourceType, known: Values): string {
  const name = textIn(known, nameAttribute) ?? textIn(known, "id");
  return name ? `${noun} ${JSON.stringify(name)}` : noun;
}

/** For the start of a sentence: "A volume", "An instance", "An SSH key". */
export const withArticle = (noun: string): string => `${/^([aeioAEIO]|S[S3]|Nginx)/.test(noun) ? "An" : "A"} ${noun}`;

/** Turns the API's error into one that names the object, the attribute at fault and the next step. */
export function explain(error: ApiError, { type, verb, known }: Subject): Failure {
  const { status, code, details, permission } = error.facts;
  const named = verb === "create" || verb === "update" ? blame(error, type, known) : undefined;
  // A failed operation has no status, and may have its code only within its text.
  const inText = status === undefined ? error.message.split(/[^\w:-]+|: /) : [];
  const marks = [code, details?.reason, permission, named, `HTTP ${status}`, ...inText];
  const [, advice] =
    Object.entries(type.advice?.(verb, known, error.facts) ?? {}).find(([key]) => marks.includes(key)) ?? [];
  const { text, at } = typeof advice === "object" ? advice : { text: advice, at: named };
  const detail = [error.message, at && `The argument at fault is ${at}.`, text];
  return new Failure(`Cannot ${verb} ${labelOf(type, known)}`, detail.filter(Boolean).join("\n\n"), at);
}

function blame({ facts, message }: ApiError, { attributes, tags }: ResourceType, known: Values): string | undefined {
  const field = facts.field?.replace(/[.[].*/s, "");
  if (field) {
    if (tags && [tags.field, "tags"].includes(field)) return "tags";
    const named = Object.entries(attributes).find(([name, attribute]) =>
      [name, requestField(name, attribute), requestField(name, { ...attribute, send: undefined })].includes(field),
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
  objects: readonly Partial<Pick<AnyObject, "id" | "status" | "createdAt">>[],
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

import * as v from "valibot";
import { ApiError } from "./api-error";

/** The expected form of an answer. Fields that it does not name are ignored. */
export type Shape<T> = v.GenericSchema<unknown, T>;

/** Terraform holds all text in NFC, so text that is compared with its own must be too. */
export const text = v.pipe(v.string(), v.normalize("NFC"));
export const someText = v.pipe(text, v.nonEmpty());
/** The API leaves empty fields out, so missing, null and empty are one. */
export const textOrNull = v.pipe(
  v.nullish(text, ""),
  v.transform((value) => value || null),
);
export const textOrEmpty = v.nullish(text, "");
export const numberOrZero = v.nullish(v.number(), 0);
export const flag = v.nullish(v.boolean(), false);
export const many = <T>(item: Shape<T>) => v.nullish(v.array(item), []);

export type Tags = ReadonlyMap<string, string>;

/** Not a `record`, which would drop keys such as `constructor`. */
export const tags: Shape<Tags> = v.pipe(
  v.nullish(v.unknown(), {}),
  v.transform((object) => Object.entries(Object(object))),
  v.array(v.tuple([text, text])),
  v.transform((entries) => new Map(entries)),
);

/** An answer that cannot be understood says nothing about whether a write took effect. */
export function parseAnswer<T>(
  shape: Shape<T>,
  { status, body }: { status: number; body: string },
  request: string,
): T {
  // A double cannot hold a 64-bit ID. Within a string the quotes are escaped, so this only finds fields.
  const exact = body.replace(/([{,]\s*"id"\s*:\s*)(\d{16,})(?=\s*[,}])/g, '$1"$2"');
  const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), shape), exact);
  if (parsed.success) return parsed.output;
  throw unexpected(`${request} answered HTTP ${status}`, parsed.issues[0], describeBody(body));
}

/** For a piece of an answer, or for one that was put together from several. */
export function parsePart<T>(shape: Shape<T>, json: unknown): T {
  const parsed = v.safeParse(shape, json);
  if (parsed.success) return parsed.output;
  throw unexpected("The platform answered", parsed.issues[0], "JSON of another kind");
}

function unexpected(answered: string, issue: v.BaseIssue<unknown>, body: string): ApiError {
  const field = v.getDotPath(issue) ?? undefined;
  const problem = field ? `JSON whose field ${field} is missing or of the wrong type` : body;
  return new ApiError(
    `${answered} with ${problem}, which is not what the Frostmoln API sends. Check api_endpoint and any proxy.`,
    { outcomeUnknown: true, unreadableField: field },
  );
}

/** Says what a body is without quoting it: a proxy's page may repeat the request. */
export function describeBody(body: string): string {
  if (body.trim() === "") return "an empty body";
  return body.trimStart().startsWith("<") ? "an HTML page" : "a body of another kind";
}

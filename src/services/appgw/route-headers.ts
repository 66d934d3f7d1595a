// Newer servers show only the names of the headers that a route sets, since the values may be secrets.
import * as v from "valibot";
import { many, tags, text } from "../../api/shapes";
import { isKnown, mapOf, optional, type Report, string, type Unknown } from "../../engine";
import { someElements, TOKEN, TOKEN_CHARACTERS } from "./common";

type Headers = ReadonlyMap<string, string>;
type PlannedHeaders = ReadonlyMap<string, string | Unknown> | Unknown | null;

export const HEADER_MAPS = ["request_headers_set", "response_headers_set"] as const;

/** State has this for a value that nothing has shown. A new route cannot. */
const NOT_SHOWN = "";

export const headerMap = (doc: string, replace: string) =>
  optional(mapOf(string), doc, { replace, sensitive: true, read: false, check: someElements });

const merged = (values: Headers, names: string[]): Headers =>
  values.size > 0 ? values : new Map(names.map((name) => [name, NOT_SHOWN]));

export const shownHeaders = v.pipe(
  v.object({
    requestHeadersSet: v.nullish(tags, {}),
    responseHeadersSet: v.nullish(tags, {}),
    requestHeadersSetNames: many(text),
    responseHeadersSetNames: many(text),
  }),
  v.transform((reply) => ({
    request_headers_set: merged(reply.requestHeadersSet, reply.requestHeadersSetNames),
    response_headers_set: merged(reply.responseHeadersSet, reply.responseHeadersSetNames),
  })),
);

const entryFor = <T>(headers: ReadonlyMap<string, T> | null, name: string) =>
  [...(headers ?? [])].find(([other]) => other.toLowerCase() === name.toLowerCase());

/** The headers that the platform shows, with the stored value for each that it only names. */
export function withStoredValues(shown: Headers, stored: Headers | null): Headers | null {
  const entries = [...shown].map(([name, value]): [string, string] => {
    const [storedName = name, storedValue = NOT_SHOWN] = entryFor(stored, name) ?? [];
    return [storedName, value || storedValue];
  });
  return entries.length > 0 ? new Map(entries) : null;
}

/** Whether `wanted` has the same names, and differs in no value that is known. */
export function couldBe(known: Headers | null, wanted: PlannedHeaders): boolean {
  if (typeof wanted === "symbol" || (known?.size ?? 0) !== (wanted?.size ?? 0)) return false;
  return [...(known ?? [])].every(([name, value]) => {
    const entry = entryFor(wanted, name);
    return entry !== undefined && (value === NOT_SHOWN || value === entry[1]);
  });
}

export const checkHeaderName = (name: string): string | undefined =>
  TOKEN.test(name) ? undefined : `${JSON.stringify(name)} is not a header name. Use ${TOKEN_CHARACTERS}.`;

const wrongLength = (name: string) => `The value of ${name} must have 1 to 1024 bytes.`;

/** For a route that is about to be made. One that was imported may stay without its values. */
export function requireValues(attribute: string, headers: PlannedHeaders, { error }: Pick<Report, "error">): void {
  if (typeof headers === "symbol") return;
  for (const [name, value] of headers ?? []) {
    if (value === NOT_SHOWN) error(`Invalid ${attribute}`, wrongLength(name), attribute);
  }
}

function checkHeaderValue(name: string, value: string): string | undefined {
  const bytes = Buffer.from(value);
  if (bytes.length > 1024) return wrongLength(name);
  const hasControl = bytes.some((byte) => byte < 0x20 || byte === 0x7f);
  return hasControl ? `The value of ${name} has a control character. If it ends in a newline, use chomp().` : undefined;
}

/** Checks each header that is known, and never quotes a value. */
export function checkHeaders(attribute: string, headers: PlannedHeaders, { error }: Report): void {
  if (typeof headers === "symbol") return;
  for (const [name, value] of headers ?? []) {
    const problem = checkHeaderName(name) ?? (isKnown(value) && checkHeaderValue(name, value));
    if (problem) error(`Invalid ${attribute}`, problem, attribute);
  }
}

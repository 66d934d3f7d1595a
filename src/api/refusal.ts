import * as v from "valibot";
import { ApiError } from "./api-error";
import { asSentence } from "./redact";
import { describeBody } from "./shapes";
import { jsonOf, type Response } from "./transport";

/** A field of an odd type is dropped, and does not cost the others. */
const lenient = <T>(schema: v.GenericSchema<unknown, T>) => v.fallback(v.optional(schema), undefined);
const text = lenient(v.pipe(v.string(), v.nonEmpty()));

const verdict = {
  code: text,
  message: text,
  operationId: text,
  required_permission: text,
  details: lenient(
    v.looseObject({ field: text, cap: v.optional(v.unknown()), retryAfterSeconds: lenient(v.number()) }),
  ),
};
const Body = lenient(v.object({ ...verdict, error: lenient(v.object(verdict)), retry_after: lenient(v.number()) }));

const PERMISSION = /^(?!unclassified:)[a-z0-9_-]+(:[a-z0-9_-]+){1,2}(?<!:unclassified)$/;

/** `Retry-After` is a number of seconds, or a date on the server's clock. */
function retryAfterSeconds({ headers }: Response): number {
  const value = String(headers["retry-after"]);
  return Number(value) || (Date.parse(value) - (Date.parse(String(headers.date)) || Date.now())) / 1000;
}

/** The error for any answer that is not a success. `request` is like `GET https://host/path`. */
export function refusal(request: string, response: Response, clean: (text: string) => string): ApiError {
  const { status } = response;
  const body = v.parse(Body, jsonOf(response));
  const shape = body?.error?.code ? "nested" : body?.code ? "flat" : "other";
  const {
    code,
    message,
    details,
    operationId,
    required_permission: permission,
  } = (shape === "nested" ? body?.error : body) ?? {};

  const said = [code, message].filter(Boolean).join(": ");
  const sentences = [
    said
      ? `${asSentence(clean(said))} (HTTP ${status} from ${request})`
      : `${request} answered HTTP ${status} with ${describeBody(response.body)}, not with an error of the Frostmoln API.`,
    status === 403 && permission && PERMISSION.test(permission) && `The credential needs the permission ${permission}.`,
    code === "policy_granted_not_supported" &&
      'This request does not take an API key that is granted by policy, as every new key is. Unset the key, and sign in as a user with "fm auth login".',
    status === 404 &&
      shape !== "flat" &&
      "This 404 is from a gateway or proxy, so it does not show that anything is gone.",
  ];

  const faulted = status >= 500 || status === 408;
  const hint = body?.retry_after ?? details?.retryAfterSeconds ?? retryAfterSeconds(response);
  return new ApiError(sentences.filter(Boolean).join(" "), {
    status,
    shape,
    code,
    field: details?.field,
    details,
    permission,
    operationId,
    outcomeUnknown: faulted,
    // A 429 that names a cap is a quota, which waiting does not lift.
    retryable: faulted || (status === 429 && details?.cap == null),
    retryAfterMs: hint > 0 ? hint * 1000 : undefined,
  });
}

import * as v from "valibot";
import { json, type Reply } from "./reply";

interface RefusalOptions {
  /** The gateway's envelope, `{error: {…}}`, rather than a service's flat one. */
  nested?: boolean;
  /** The platform accepts the request and reports this in a failed operation. */
  late?: boolean;
  siblings?: Record<string, unknown>;
}

export class Refusal extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
    readonly options: RefusalOptions = {},
  ) {
    super(message);
  }

  toReply(): Reply {
    const verdict = { code: this.code, message: this.message, ...this.options.siblings };
    return json(this.options.nested ? { error: verdict } : verdict, this.status);
  }
}

export const nested = (status: number, code: string, message: string, siblings?: Record<string, unknown>) =>
  new Refusal(status, code, message, { nested: true, siblings });
export const late = (status: number, code: string, message: string) =>
  new Refusal(status, code, message, { late: true });
export const invalid = (field: string, problem: string) =>
  new Refusal(400, "VALIDATION_ERROR", `${field}: ${problem}`, { siblings: { details: { field } } });
export const invalidInput = (message: string) => new Refusal(400, "invalid_input", message);
export const conflict = (message: string) => new Refusal(409, "conflict", message);
export const wrongState = (message: string) => new Refusal(409, "invalid_state", message);
export const inUse = (message: string) => new Refusal(409, "resource_in_use", message);
export const notRouted = () => nested(404, "PATH_NOT_ROUTED", "no route matches this path");

export function raise(refusal: Refusal): never {
  throw refusal;
}

/** Gives a refusal as a value, in place of throwing it. */
export function orRefusal<T>(attempt: () => T): T | Refusal {
  try {
    return attempt();
  } catch (error) {
    if (error instanceof Refusal) return error;
    throw error;
  }
}

export function parse<Schema extends v.GenericSchema>(schema: Schema, input: unknown): v.InferOutput<Schema> {
  if (Array.isArray(input) && schema.type !== "array") throw invalid("body", "must be a JSON object");
  const result = v.safeParse(schema, input, { abortEarly: true });
  if (result.success) return result.output;
  const [issue] = result.issues;
  const field = v.getDotPath(issue);
  if (field !== null && issue.input === undefined) throw invalid(field, "is required");
  throw invalid(field ?? "body", issue.expected === "never" ? "is not a known field" : issue.message);
}

export const requiredText = v.pipe(v.string(), v.nonEmpty("is required"));
/** The services read null and "" as absent. */
export const optionalText = v.pipe(
  v.nullish(v.string(), ""),
  v.transform((text) => text || undefined),
);
export const wholeNumber = (min: number, max: number) =>
  v.pipe(v.number(), v.integer(), v.minValue(min), v.maxValue(max));
/** The upper bound is the longest delay that a timer takes. */
export const milliseconds = wholeNumber(0, 2 ** 31 - 1);

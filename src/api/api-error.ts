/**
 * - `flat`: a backing service's own verdict. Only this shape of 404 proves that an object is gone.
 * - `nested`: the gateway's.
 * - `other`: a proxy's, or no answer at all.
 */
export type ErrorShape = "flat" | "nested" | "other";

export interface ErrorFacts {
  readonly status?: number;
  readonly shape?: ErrorShape;
  readonly code?: string;
  /** The request field that the platform objects to. */
  readonly field?: string;
  /** The refusal's own `details`. They are for deciding what to do, and may not be fit to show. */
  readonly details?: { readonly [name: string]: unknown };
  /** The permission that the credential lacks. */
  readonly permission?: string;
  readonly operationId?: string;
  /** A write may have taken effect, or may still. */
  readonly outcomeUnknown?: boolean;
  /** Asking again later may succeed. */
  readonly retryable?: boolean;
  /** The field of an answer that was missing or of the wrong type. */
  readonly unreadableField?: string;
  /** A wait reached its limit. */
  readonly timedOut?: boolean;
  readonly retryAfterMs?: number;
}

/** Its message is fit to show: it holds no credential and none of the request's secrets. */
export class ApiError extends Error {
  constructor(
    message: string,
    readonly facts: ErrorFacts = {},
  ) {
    super(message);
  }

  /** The same error with more said, or more known. */
  with(sentence: string, facts: ErrorFacts = {}): ApiError {
    return new ApiError(this.message + sentence.replace(/^(?=\S)/, " "), { ...this.facts, ...facts });
  }
}

export const factsOf = (error: unknown): ErrorFacts => (error instanceof ApiError ? error.facts : {});

export function isGone(error: unknown): boolean {
  const { status, shape } = factsOf(error);
  return status === 404 && shape === "flat";
}

/** For `catch`: null if the object is definitely gone, and any other error is thrown on. */
export function nullIfGone(error: unknown): null {
  if (isGone(error)) return null;
  throw error;
}

export const interrupted = (outcomeUnknown: boolean) => new ApiError("Terraform was interrupted.", { outcomeUnknown });

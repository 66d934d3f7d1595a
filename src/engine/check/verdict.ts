import { ApiError } from "../../api/api-error";

export interface Verdict {
  readonly verdict: "fits" | "differs" | "not permitted" | "nothing to look at";
  /** They name fields and codes, but nothing that is in the account. */
  readonly details: readonly string[];
}

export const nothing = (reason?: string): Verdict => ({
  verdict: "nothing to look at",
  details: reason ? [reason] : [],
});

export const fitsUnless = (problems: readonly string[]): Verdict => ({
  verdict: problems.length > 0 ? "differs" : "fits",
  details: [...new Set(problems)],
});

/** An error's message may quote the account, so only its facts are used. */
export function verdictOf(thrown: unknown): Verdict {
  const error = thrown instanceof Error && thrown.cause instanceof ApiError ? thrown.cause : thrown;
  if (!(error instanceof ApiError)) return fitsUnless(["the reply could not be used"]);
  const { status, code, shape, unreadableField } = error.facts;
  if (status === 401 || status === 403) return { verdict: "not permitted", details: [] };
  if (unreadableField) return fitsUnless([`${unreadableField.replace(/\.\d+/g, "[]")} is missing or has another type`]);
  const answer = `HTTP ${status}${code && /^[A-Za-z_]+$/.test(code) ? ` ${code}` : ""}`;
  // The service itself says that the account does not have this, or not yet.
  if (shape === "flat" && (status === 404 || status === 409)) return nothing(answer);
  return fitsUnless([status ? `the answer was ${answer}` : "there was no whole answer of the expected form"]);
}

const WORST_FIRST = ["differs", "not permitted", "nothing to look at", "fits"] as const;

/** For a type whose reads are several. */
export function worstOf(verdicts: readonly Verdict[]): Verdict {
  const verdict = WORST_FIRST.find((one) => verdicts.some((each) => each.verdict === one)) ?? "nothing to look at";
  return { verdict, details: [...new Set(verdicts.flatMap((each) => (each.verdict === verdict ? each.details : [])))] };
}

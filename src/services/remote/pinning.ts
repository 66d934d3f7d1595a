// What pin_source means, for files and scripts alike.
import { Failure, type Report, UNKNOWN, type Unknown } from "../../framework";

export const PIN_DOC =
  "Whether the plan records a digest of the local files. If so, a missing file fails the plan, and applying a saved plan after a file was edited fails before anything is sent.";

export const cannotPin = (argument: string): Failure =>
  new Failure(
    "Cannot pin the source",
    `${argument} is not known until apply, so the plan can hold no digest. Give a known value, or leave out pin_source.`,
    "pin_source",
  );

/** Reads local files for a plan. Unless they are pinned, another resource may yet write them, so a failure only warns. */
export async function readForPlan<T>(
  reading: Promise<T>,
  pinned: boolean,
  warn: Report<never>["warn"],
): Promise<T | undefined> {
  try {
    return await reading;
  } catch (error) {
    if (pinned || !(error instanceof Failure)) throw error;
    warn(error.summary, `${error.detail}\n\nThe apply will fail, unless another resource writes it first.`);
    return undefined;
  }
}

/** Terraform compares digests just before an apply. This catches an edit after that. */
export function checkPinned(planned: string | null | Unknown, actual: string | null): void {
  if (planned === UNKNOWN || planned === actual) return;
  throw new Failure(
    "The source changed after the plan",
    "With pin_source, only what was planned is sent, so nothing was. Plan again.",
    "pin_source",
  );
}

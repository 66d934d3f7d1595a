// What an S3 credential is limited to.
import type { Report } from "../../engine";

const NEVER_GRANTED = ["s3:PutBucketAcl", "s3:PutBucketPolicy", "s3:PutBucketTagging"];

export const BUCKETS_DOC = "Names of the buckets that the credential may use. If not set or empty, it may use all.";
export const ACTIONS_DOC =
  "Actions that the credential may perform, such as `s3:GetObject`. If not set or empty, it may perform all.";

export function checkActions(actions: readonly string[]): string | undefined {
  const refused = actions.find((action) => NEVER_GRANTED.includes(action));
  return refused && `The platform gives ${refused} to no credential. Remove it.`;
}

/** A list that was filtered down to nothing is easily taken for no access. */
export function warnOfEmptyLimits(
  { allowed_buckets, allowed_actions }: { readonly allowed_buckets?: unknown; readonly allowed_actions?: unknown },
  { warn }: Pick<Report, "warn">,
): void {
  for (const [name, list] of Object.entries({ allowed_buckets, allowed_actions })) {
    if (!Array.isArray(list) || list.length > 0) continue;
    warn(
      `An empty ${name} allows everything`,
      "Name what the credential needs, or leave the argument out if all is meant.",
      name,
    );
  }
}

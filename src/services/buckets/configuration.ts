import * as v from "valibot";
import { ApiError } from "../../api/api-error";
import { type Finding, required, string } from "../../engine";
import { bucket, checkBucketName } from "./bucket";

export const bucketName = required(string, "Bucket that the rules apply to.", {
  replace: "the rules belong to one bucket",
  check: checkBucketName,
  references: "frostmoln_bucket",
});

export const checkRuleCount =
  (most: number) =>
  ({ length }: readonly unknown[]): string | undefined => {
    if (length === 0) return "Give at least one rule. For none, remove the resource.";
    return length > most ? `It has ${length} rules, and the platform takes at most ${most}.` : undefined;
  };

/** For `extra`: whether the reply has a list that is not empty, under any key. */
export const HasRows = v.pipe(
  v.record(v.string(), v.unknown()),
  v.transform((reply) => Object.values(reply).some((value) => Array.isArray(value) && value.length > 0)),
);

/** No rules means no configuration. A 404 may be the storage account's, so only the bucket's own counts. */
export async function findConfiguration<S>({ api, id, read }: Finding<S, boolean>) {
  let found = await read();
  if (!found && !(await bucket.find(api, { name: id }))) return null;
  found ??= await read();
  if (!found) {
    throw new ApiError(
      `The bucket ${id} exists, but the platform answers "not found" for its rules. Its storage account may be out of reach. Try again later.`,
    );
  }
  const rules: unknown = Reflect.get(found.shown, "rules");
  if (Array.isArray(rules) && rules.length > 0) return found;
  if (!found.extra) return null;
  throw new ApiError(
    `The answer for the bucket ${id} has a list, but not under rules, so it does not show what exists.`,
  );
}

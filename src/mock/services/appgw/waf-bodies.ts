// What a WAF rule and a WAF exclusion may hold.
import * as v from "valibot";
import { optionalText, requiredText, wholeNumber } from "../../platform/refusal";
import { omitEmpty } from "../../platform/wire";
import { isRe2, unsetOr } from "./common";

const textUpTo = (bytes: number) => v.nullish(v.pipe(v.string(), v.maxBytes(bytes, `is over ${bytes} bytes`)));
const secRuleId = unsetOr(1, 2 ** 31 - 1);

export const ruleKey = v.pipe(v.string(), v.regex(/^[a-z\d]([a-z\d-]{0,62}[a-z\d])?$/, "is not a rule key"));

const shared = {
  ruleKey: v.optional(ruleKey),
  description: textUpTo(1024),
  ordinal: v.nullish(wholeNumber(0, 2 ** 31 - 1)),
};

const condition = v.pipe(
  v.strictObject({
    variable: requiredText,
    selector: optionalText,
    operator: v.pipe(v.string(), v.startsWith("@", "must start with @, as in @contains")),
    value: v.string(),
    negated: v.nullish(v.boolean()),
    transformations: v.nullish(v.array(requiredText)),
  }),
  v.transform(({ value, negated, ...rest }) => ({
    ...omitEmpty({ ...rest, negated: negated || undefined }),
    operator: rest.operator,
    value,
  })),
);

/** It comes back in the server's key order, without the optional fields that are empty. */
const builder = v.pipe(
  v.strictObject({
    action: v.strictObject({
      message: v.optional(v.string(), ""),
      status: unsetOr(100, 599),
      type: v.picklist(["deny", "log", "allow"]),
    }),
    conditions: v.pipe(v.array(condition), v.nonEmpty("needs a condition")),
    phase: v.picklist([1, 2]),
  }),
  v.check(({ action, phase }) => action.type !== "allow" || phase === 2, "can only allow in phase 2"),
);

export const ruleBody = v.object({
  ...shared,
  kind: v.picklist(["builder", "raw", "managedOverride"]),
  builder: v.nullish(builder),
  raw: textUpTo(8192),
  managedSecRuleId: secRuleId,
  managedAction: v.nullish(v.picklist(["disable", "updateTarget"])),
  managedTarget: optionalText,
  enabled: v.nullish(v.boolean(), true),
});

export const exclusionBody = v.object({
  ...shared,
  variable: requiredText,
  targetSecRuleId: secRuleId,
  targetTag: textUpTo(128),
  selector: optionalText,
  pathPattern: v.pipe(
    textUpTo(1024),
    v.check((text) => !text || isRe2(text), "does not compile as RE2"),
  ),
});

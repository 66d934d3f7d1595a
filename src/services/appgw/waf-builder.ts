// The JSON form of a WAF rule.

import * as v from "valibot";
import { jsonType } from "../../engine";

const text = v.nullish(v.string());
const Builder = v.pipe(
  v.string(),
  v.parseJson(undefined, "it is not JSON"),
  v.strictObject({
    phase: v.picklist([1, 2]),
    conditions: v.pipe(
      v.array(
        v.strictObject({
          variable: v.string(),
          selector: text,
          operator: v.string(),
          value: text,
          negated: v.nullish(v.boolean()),
          transformations: v.nullish(v.array(v.string())),
        }),
      ),
      v.nonEmpty("give at least one"),
    ),
    action: v.strictObject({
      type: v.picklist(["deny", "log", "allow"]),
      status: v.nullish(v.number()),
      message: text,
    }),
  }),
  v.check(({ phase, action }) => action.type !== "allow" || phase === 2, "an allow rule must be in phase 2"),
);

/** An unknown field is refused, since the platform would drop a misspelt `negated` and so reverse the rule. */
export function checkBuilder(json: string): string | undefined {
  const [issue] = v.safeParse(Builder, json.trim()).issues ?? [];
  if (!issue) return undefined;
  const field = v.getDotPath(issue);
  if (issue.expected === "never") return `${field} is not a field of a rule.`;
  if (issue.input === undefined) return `${field} is missing.`;
  return `It is not a rule: ${field ? `${field}: ` : ""}${issue.message}.`;
}

export const KNOWN_OPERATORS = [
  "@rx",
  "@streq",
  "@contains",
  "@beginsWith",
  "@endsWith",
  "@within",
  "@pm",
  "@eq",
  "@gt",
  "@ge",
  "@lt",
  "@le",
  "@ipMatch",
  "@validateByteRange",
];

/** None if the text is no rule, or is not known yet. */
function conditionsIn(json: unknown) {
  const rule = v.safeParse(Builder, typeof json === "string" ? json.trim() : json);
  return rule.success ? rule.output.conditions : [];
}

export const operatorsIn = (json: unknown): string[] => [
  ...new Set(conditionsIn(json).map(({ operator }) => operator)),
];

export const patternsIn = (json: unknown): string[] =>
  conditionsIn(json).flatMap(({ operator, value }) => (operator === "@rx" && value ? value : []));

/** Without what the platform drops or fills in: empty fields, and the usual status of a refusal. */
export const builderType = jsonType((rule) =>
  JSON.parse(JSON.stringify(rule), (key, value: unknown) => {
    const isEmpty = !value || (Array.isArray(value) && value.length === 0);
    return isEmpty || (key === "status" && value === 403) ? undefined : value;
  }),
);

/** The platform's own text for a reply's rule, or `absent`. */
export const builderText = <T>(absent: T) =>
  v.pipe(
    v.object({ builder: v.nullish(v.unknown()) }),
    v.transform(({ builder }) => (builder ? JSON.stringify(builder).normalize() : absent)),
  );

import { createHash } from "node:crypto";
import {
  blocks,
  computed,
  dataSource,
  isKnown,
  listOf,
  notEmpty,
  oneOf,
  optional,
  type PlatformProvider,
  required,
  type State,
  string,
  UNKNOWN,
} from "../../engine";
import { checkTarget } from "./targets";

const constraint = {
  operator: required(string, "`equals`, `notEquals`, `like`, `ipInRange`, `before` or `after`.", {
    check: oneOf(["equals", "notEquals", "like", "ipInRange", "before", "after"]),
  }),
  key: required(string, "Property of the request to test, such as `frn:sourceIp`."),
  values: required(listOf(string), "Values to compare with. Only `ipInRange` takes more than one.", {
    check: notEmpty,
  }),
};

const rule = {
  name: optional(string, "Name of the rule."),
  access: required(string, "`allow` or `deny`.", { check: oneOf(["allow", "deny"]) }),
  operations: required(
    listOf(string),
    "Operations that the rule covers, such as `compute:instances:read` or `compute:*`.",
    { check: notEmpty },
  ),
  targets: required(
    listOf(string),
    "Objects that the rule covers: `*`, or names of the form `frn:SERVICE:*:TENANT:TYPE/ID`.",
    {
      check: (targets) => notEmpty(targets) ?? targets.map(checkTarget).find(Boolean),
    },
  ),
  constraint: blocks(constraint, "A condition that must hold for the rule to apply."),
};

const attributes = {
  rule: blocks(rule, "Rules of the policy. At least one is required."),
  json: computed(string, "The policy as JSON, for the `document` of a `frostmoln_iam_policy`."),
  id: computed(string, "SHA-256 of `json`, in hex."),
};

type Constraint = State<typeof constraint>;

/** Written by hand, since a JavaScript object would put keys such as "10" first. */
const jsonObject = (fields: readonly (readonly [name: string, json: string])[]) =>
  `{${fields.map(([name, json]) => `${JSON.stringify(name)}:${json}`).join(",")}}`;

const byBytes = (a: string, b: string) => Buffer.compare(Buffer.from(a), Buffer.from(b));

function constraintsJson(constraints: readonly Constraint[]): string {
  const keysOf = (operator: string) =>
    constraints
      .filter((one) => one.operator === operator)
      .sort((a, b) => byBytes(a.key, b.key))
      .map(({ key, values }) => [key, JSON.stringify(operator === "ipInRange" ? values : values[0])] as const);
  const operators = [...new Set(constraints.map(({ operator }) => operator))].sort(byBytes);
  return jsonObject(operators.map((operator) => [operator, jsonObject(keysOf(operator))]));
}

function ruleJson({ name, access, operations, targets, constraint }: State<typeof rule>): string {
  const plain = Object.entries({ name: name ?? "", access, operations, targets });
  const fields = plain.map(([field, value]) => [field, JSON.stringify(value)] as const);
  return jsonObject(constraint.length > 0 ? [...fields, ["constraints", constraintsJson(constraint)]] : fields);
}

/** The vendor's provider escapes these, and other bytes would show as a change to whoever comes from it. */
const escapeLikeGo = (json: string) =>
  json.replace(/[<>&\u2028\u2029]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);

export const policyDocument = dataSource<typeof attributes, PlatformProvider>({
  doc: "Builds the JSON document of an IAM policy. It makes no API request.",
  notes:
    "A constraint on a `deny` rule narrows what is denied. The platform cannot evaluate the key `frn:region`: an `allow` with it never grants, and a `deny` with it always applies.",
  attributes,
  validate({ rule: rules }, { error, warn }) {
    if (rules === UNKNOWN) return;
    if (rules.length === 0) error("A policy document needs a rule", "Add at least one rule block.");
    for (const [index, one] of rules.entries()) {
      if (one === UNKNOWN || one.constraint === UNKNOWN) continue;
      const seen = new Set<string>();
      for (const [position, each] of one.constraint.entries()) {
        if (each === UNKNOWN || each.operator === UNKNOWN || each.key === UNKNOWN) continue;
        const { operator, key, values } = each;
        const at = ["rule", index, "constraint", position] as const;
        const pair = `${operator} on ${JSON.stringify(key)}`;
        if (seen.has(pair)) error(`A rule has ${pair} twice`, "Join the two constraints, or use two rules.", at);
        seen.add(pair);
        if (operator !== "ipInRange" && isKnown(values) && Array.isArray(values) && values.length > 1) {
          error(`${operator} takes exactly one value`, `It has ${values.length}. Only ipInRange takes several.`, at);
        }
        if (key === "frn:region") {
          const effect = "An allow rule with it never grants, and a deny rule always applies. Remove the constraint.";
          warn("The platform cannot evaluate frn:region", effect, at);
        }
      }
    }
  },
  async read({ rule: rules }) {
    const json = escapeLikeGo(`{"schemaVersion":"1","rules":[${rules.map(ruleJson).join(",")}]}`);
    return { json, id: createHash("sha256").update(json).digest("hex") };
  },
});

// Each tenant is the only one of its organization.
import * as v from "valibot";
import type { Call, Handler, Wire } from "../../http/call";
import { list } from "../../http/list";
import { kind } from "../../kind/kind";
import { store } from "../../kind/store";
import { type Spell, toUuid } from "../../platform/ids";
import { newRecord, type Stored } from "../../platform/record";
import { nested } from "../../platform/refusal";
import type { Tenant } from "../../platform/tenant";
import { badInput, checkScope } from "./scope";
import { settings } from "./settings";

interface Rule extends Stored {
  key: string;
  value: string | null;
  color: string;
}

const MOST_RULES = 200;
const rules = store<Rule>({ noun: "tag color rule", prefix: "tcr", missingCode: "NOT_FOUND" });
const organizationOf = ({ serial }: Tenant) => `44444444-0000-4000-8000-00000000000${serial}`;

const label = (least: number, most: number) =>
  v.pipe(
    v.string(),
    v.check(
      (text) => [...text].length >= least && [...text].length <= most,
      `must have ${least} to ${most} characters`,
    ),
    v.regex(/^[^\p{Cc}\p{Cf}\p{Zl}\p{Zp}]*$/u, "has a character that cannot be shown"),
  );
const body = v.strictObject({
  key: v.pipe(label(1, 255), v.regex(/^(?!frostmoln[_-])/, "has a reserved prefix")),
  value: v.nullish(label(0, 256), null),
  color: v.pipe(v.string(), v.regex(/^#[\dA-Fa-f]{6}$/, "must be like #1a2B3c")),
});

const wire: Wire<Rule> = (rule, spell) => {
  const { key, value, color, createdAt, updatedAt = createdAt } = rule;
  return { id: rules.spell(spell, rule), key, value, color, createdAt, updatedAt };
};

const compare = (a: string | null, b: string | null) => (a === b ? 0 : a === null || (b !== null && a < b) ? -1 : 1);
const sorted = ({ tenant }: Call) =>
  rules.all(tenant).sort((a, b) => compare(a.key, b.key) || compare(a.value, b.value));

function checkFree(tenant: Tenant, { key, value }: Pick<Rule, "key" | "value">, spell?: Spell, own?: Rule): void {
  const taken = rules.all(tenant).find((rule) => rule !== own && rule.key === key && rule.value === value);
  if (!taken) return;
  const details = { ruleId: spell ? rules.spell(spell, taken) : taken.id };
  throw nested(409, "TAG_COLOR_RULE_EXISTS", "a rule for this key and value exists", { details });
}

function uuidIn(prefix: string, id = ""): string {
  const uuid = toUuid(prefix, id);
  if (!/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/.test(uuid)) throw badInput(`${id} is not a valid ID`);
  return uuid;
}

/** Points the call at the organization's tenant. A login's user is a member of both. */
function enterOrganization(call: Call): void {
  const id = uuidIn("org", call.params[0]);
  if (id !== organizationOf(call.tenant)) {
    const other = call.cloud.tenants.find((tenant) => organizationOf(tenant) === id);
    if (!other || !call.tokenExpiresAt) throw nested(403, "PERMISSION_DENIED", "not a member of this organization");
    call.tenant = other;
  }
  checkScope(call);
}

export const tagColorKind = kind(rules, {
  name: "tagColors",
  path: "/v1/organizations/:organization/tag-colors",
  wire,
  guard: enterOrganization,
  badBody: badInput,
  find: ({ tenant, params }) => rules.require(tenant, uuidIn("tcr", params[1])),
  create: {
    body,
    make(input, { tenant, call }) {
      checkFree(tenant, input, call?.spell);
      if (rules.count(tenant) >= MOST_RULES)
        throw nested(409, "TAG_COLOR_RULE_LIMIT_REACHED", "the organization has too many rules", {
          details: { max: MOST_RULES },
        });
      return { ...newRecord(tenant, "active"), ...input };
    },
  },
  list: { key: "rules", paging: "none", totalKey: null, rows: sorted },
  update: {
    method: "PUT",
    body,
    check: (rule, input, { tenant, spell }) => checkFree(tenant, input, spell, rule),
    apply: (rule, input) => Object.assign(rule, input),
  },
  delete: {},
  control: {
    hidden: (_rule, spell, tenant) => ({ organizationId: spell("org", organizationOf(tenant)) }),
    sharedFields: ["createdAt"],
    seedDefaults: { key: "seeded", color: "#336699" },
    patch: {
      body: v.partial(v.object({ ...body.entries, value: v.nullable(label(0, 256)) })),
      apply: (rule, changes) => Object.assign(rule, changes),
    },
  },
});

export const tenantTagColors: Handler = (call) => {
  const { tenant, spell } = call;
  const organizationId = settings.of(tenant).sendOrganizationId ? spell("org", organizationOf(tenant)) : undefined;
  return list(call, sorted(call), wire, {
    key: "rules",
    paging: "none",
    totalKey: null,
    extra: () => ({ organizationId }),
  });
};

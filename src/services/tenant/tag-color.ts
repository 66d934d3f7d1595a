import * as v from "valibot";
import { factsOf } from "../../api/api-error";
import { path } from "../../api/endpoint";
import { sameId } from "../../api/ids";
import { many, text } from "../../api/shapes";
import {
  asComputed,
  checkWith,
  computed,
  entity,
  identifier,
  idType,
  lengthBetween,
  listOf,
  lookup,
  matching,
  nullable,
  object,
  optional,
  optionalComputed,
  planNote,
  required,
  shapeOf,
  string,
  timestamps,
} from "../../engine";
import { messageOf } from "../../runtime/errors";
import { checkOrganizationId, Owner, tenantsOrganization } from "./organization";

const checkVisible = matching(/^[^\p{Cc}\p{Cf}\p{Zl}\p{Zp}]*$/u, "It must have no line break or invisible character.");
const checkUnreserved = matching(/^(?!frostmoln[_-])/, "The platform reserves keys with this prefix. Choose another.");

// Null and "" are different rules, so both are read and sent as they are.
const readValue = v.pipe(
  v.object({ value: v.nullish(text, null) }),
  v.transform(({ value }) => value),
);
const bodyOf = ({ key, value, color }: Record<"key" | "value" | "color", string | null>) => ({ key, value, color });

/** Terraform plans a replacement's new rule with no prior state, so this carries the old one's organization to it. */
const otherOrganization = planNote("other_organization_v1", v.string());

export const tagColor = entity({
  noun: "tag color",
  doc: "The color in which the portal shows a tag, for a whole organization.",
  notes:
    "An organization has one rule for each key and value, and at most 200 rules. A rule of the tenant's own organization can also be imported by its ID alone.",
  path: "/v1/organizations/{organization_id}/tag-colors",
  list: { key: "rules" },
  nameAttribute: "key",
  attributes: {
    id: identifier("ID of the rule."),
    organization_id: optionalComputed(
      idType,
      "ID of the organization that the rule belongs to. Defaults to the tenant's organization.",
      {
        replace: "a rule belongs to its organization",
        check: checkOrganizationId,
        references: (id, api) =>
          api.get(path`/v1/organizations/${id}/tag-colors`, v.unknown()).then(
            () => undefined,
            (error: unknown) => {
              if (![403, 404].includes(factsOf(error).status ?? 0)) throw error;
              return messageOf(error);
            },
          ),
      },
    ),
    key: required(string, "Key of the tag.", {
      check: (key) => lengthBetween(1, 255)(key) ?? checkVisible(key) ?? checkUnreserved(key),
    }),
    value: optional(
      string,
      'Value of the tag. If not set, the rule matches any value. `""` matches only the empty value.',
      {
        read: readValue,
        emptyCounts: true,
        alwaysSend: true,
        check: (value) => lengthBetween(0, 256)(value) ?? checkVisible(value),
      },
    ),
    color: required(string, "Color, such as `#1f77b4`.", {
      check: matching(/^#[\da-f]{6}$/i, 'Write # and six hexadecimal digits, as in "#1f77b4".'),
    }),
    ...timestamps,
  },
  locate: async (_id, api) => ({ organization_id: await tenantsOrganization(api) }),
  matches: ({ shown }, { value }) => ({ value: shown.value === value }),
  advice: (_verb, { organization_id }, { details }) => ({
    TAG_COLOR_RULE_EXISTS: `Choose another key or value, or import that rule: terraform import frostmoln_tag_color.NAME ${organization_id}/${details?.ruleId ?? "ID"}`,
    TAG_COLOR_RULE_LIMIT_REACHED: `An organization can have ${details?.max ?? 200} rules. Remove one first.`,
    PERMISSION_DENIED: "An API key only reaches the organization of its own tenant.",
  }),

  async plan({ config, prior, privateState, set, ask, error, warn }) {
    const wasIn = prior ? undefined : privateState.get(otherOrganization);
    privateState.set(otherOrganization, undefined);
    if (config.organization_id !== null) return;
    if (wasIn) {
      const detail = `The old one is in ${wasIn}, and the provider's tenant is not. Check the credential, or set organization_id.`;
      return error("The new tag color would be in another organization", detail, "organization_id");
    }
    const organization_id = await ask((api) =>
      tenantsOrganization(api).catch((cause: unknown) => {
        if (!prior)
          error("Cannot find the organization", `${messageOf(cause)} Set organization_id.`, "organization_id");
      }),
    );
    if (!organization_id) return;
    if (!prior) set({ organization_id });
    else if (!sameId(prior.organization_id, organization_id)) {
      privateState.set(otherOrganization, prior.organization_id ?? undefined);
      warn(
        "The tag color is not in the tenant's organization",
        `It stays in ${prior.organization_id}. To move it, set organization_id = "${organization_id}".`,
        "organization_id",
      );
    }
  },
  create: (input) => ({ body: bodyOf(input) }),
  update: ({ input, send }) => send(["key", "value", "color"], { body: bodyOf(input) }),
});

const rule = asComputed(tagColor.declared, ["id", "key", "value", "color"]);
const Rules = v.object({ ...Owner.entries, rules: many(shapeOf(rule)) });

export const tagColorsLookup = lookup({
  noun: "tag colors",
  doc: "The colors in which the portal shows an organization's tags.",
  attributes: {
    organization_id: optionalComputed(
      nullable(idType),
      "ID of the organization. Defaults to the tenant's organization.",
      {
        check: checkOrganizationId,
      },
    ),
    rules: computed(listOf(object(rule)), "The rules, sorted by key and then by value."),
  },
  async read({ organization_id: id }, api) {
    const { organizationId, rules } = await api.get(
      id ? path`/v1/organizations/${id}/tag-colors` : "/tag-colors",
      Rules,
    );
    return { organization_id: id ?? organizationId, rules };
  },
});

checkWith(tagColor, { places: async (api) => [{ organization_id: await tenantsOrganization(api) }] });

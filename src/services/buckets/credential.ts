import {
  cidrType,
  computed,
  createdAt,
  entity,
  isBlank,
  KEEP,
  noEmptyItem,
  notEmpty,
  nullableString,
  optional,
  required,
  strictTags,
  string,
  unorderedListOf,
} from "../../engine";
import { ACTIONS_DOC, BUCKETS_DOC, checkActions, warnOfEmptyLimits } from "./limits";

type List = readonly string[] | null;

const replace = "the platform cannot edit a credential";
const NO_WHITELIST = "The platform takes no ip_whitelist at present.";

const limit = (doc: string, check?: (list: readonly string[]) => string | undefined) =>
  optional(unorderedListOf(string), doc, { check, replace, references: async (list) => noEmptyItem(list) });

/** A reply may leave a list empty although the credential has one. */
const observed = (shown: List = null, stored: List) => (isBlank(shown) ? stored : shown);

export const credential = entity({
  noun: "S3 credential",
  doc: "An access key for the platform's S3 storage. For one that lasts only as long as a run, use the ephemeral resource of the same name.",
  notes:
    "The platform returns `secret_access_key` only when it creates the credential, so it is stored in state and is null after an import. Any change other than to `tags` creates a new key. See [Rotating credentials](../guides/rotating-credentials.md).",
  path: "/credentials",
  list: { use: "search" },
  tags: strictTags,
  loses: "its access key: whatever uses it is refused until it has the new one",
  attributes: {
    id: computed(string, "The access key ID.", { field: "accessKeyId" }),
    name: required(string, "Name of the credential. It need not be unique.", { replace, check: notEmpty }),
    description: optional(string, "What the credential is for.", { replace, absent: KEEP }),
    allowed_buckets: limit(BUCKETS_DOC),
    allowed_actions: limit(ACTIONS_DOC, checkActions),
    ip_whitelist: optional(
      unorderedListOf(cidrType),
      "Addresses that the credential may be used from. Only older credentials have these; a new one cannot.",
      { replace },
    ),
    secret_access_key: computed(nullableString, "The secret access key.", {
      sensitive: true,
      returnedOnce: true,
    }),
    status: computed(nullableString, "`active`."),
    created_at: createdAt,
  },
  validate: warnOfEmptyLimits,
  plan({ prior, planned: { ip_whitelist }, error, warn }) {
    if (!Array.isArray(ip_whitelist) || ip_whitelist.length === 0) return;
    if (!prior)
      return error("A new S3 credential cannot have an ip_whitelist", `${NO_WHITELIST} Remove it.`, "ip_whitelist");
    const detail = `${NO_WHITELIST} The credential is left as it is. Removing the list replaces it with one that works from any address.`;
    warn(`The S3 credential "${prior.name}" could not be made again`, detail, "ip_whitelist");
  },
  observe: ({ shown }, prior) => ({
    allowed_buckets: observed(shown.allowed_buckets, prior.allowed_buckets),
    allowed_actions: observed(shown.allowed_actions, prior.allowed_actions),
    ip_whitelist: observed(shown.ip_whitelist, prior.ip_whitelist),
  }),
});

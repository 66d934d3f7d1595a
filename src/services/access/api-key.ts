import {
  computed,
  createdAt,
  entity,
  findOrRefuseHomeTenant,
  identifier,
  isBlank,
  notEmpty,
  nullable,
  nullableNonZero,
  nullableString,
  optional,
  optionalComputed,
  required,
  strictTags,
  string,
  unorderedListOf,
  wholeNumber,
} from "../../engine";
import { checkExpiry, expiryToSend, expiryType, instantOf, isTooDistant, LONGEST_LIFE } from "./expiry";

const NOUN = "API key";
const KEYS = "/api-keys";
const RETIRED =
  "The platform has retired scopes, and refuses to set any. Remove scopes, and grant rights with frostmoln_iam_policy_attachment.";
const STILL_GRANTED = "They keep working until scopes = [] is applied. Attach a policy first, if the key is in use.";

export const hasEnded = (status: string | null | undefined) => /^(revoked|expired)$/i.test(status ?? "");

export const apiKey = entity({
  noun: NOUN,
  doc: "A key for the Frostmoln API. It can do nothing until a policy is attached to it.",
  notes: `The platform returns \`key\` only when it creates the key, so it is stored in state and is null after an import. To [rotate a key](../guides/rotating-credentials.md), apply with \`-replace\`.

Keys from before the platform had policies get their rights from \`scopes\`, and keep them as long as that list is not changed. To take them away, set \`scopes = []\`. Removing the argument keeps them.`,
  path: KEYS,
  list: { use: "search" },
  updateMethod: "PATCH",
  tags: strictTags,
  loses: "the key and its policy attachments: whatever uses it is refused until it has the new one",
  attributes: {
    id: identifier("ID of the key."),
    name: required(string, "Name of the key.", { check: notEmpty }),
    description: optional(string, "What the key is for."),
    scopes: optional(
      unorderedListOf(string),
      "Rights of a key from before the platform had policies. The platform accepts no new scopes, so attach a policy instead.",
      {
        deprecated: true,
        references: async () => RETIRED,
      },
    ),
    expires_at: optionalComputed(
      nullable(expiryType),
      "When the key expires: an RFC 3339 time, or a date, which means 23:59:59 UTC on that day. At most two years ahead. Defaults to about one year.",
      {
        replace: "a key's lifetime is fixed",
        check: checkExpiry,
        send: (text) => expiryToSend(text ?? ""),
        references: async (text, api) => (isTooDistant(text, api.connection.serverTime()) ? LONGEST_LIFE : undefined),
      },
    ),
    rate_limit: optionalComputed(nullableNonZero, "Maximum number of requests per minute.", {
      check: wholeNumber(0),
    }),
    key: computed(nullableString, "The key itself.", {
      sensitive: true,
      returnedOnce: true,
    }),
    key_prefix: computed(nullableString, "The first characters of the key, as the portal shows them."),
    status: computed(nullableString, "`active` until the key expires or is revoked."),
    created_at: createdAt,
  },
  plan({ prior, planned: { scopes, expires_at }, changed, action, warn }) {
    const isNew = action() !== "update";
    if (Array.isArray(scopes) && scopes.length > 0 && (isNew || changed("scopes"))) {
      warn("The platform will probably refuse these scopes", RETIRED, "scopes");
    } else if (prior && !isNew && scopes === null && !isBlank(prior.scopes)) {
      warn(`Removing scopes does not take them from the API key "${prior.name}"`, STILL_GRANTED);
    }
    // The clock decides only these warnings, and nothing that is planned.
    if (!isNew || typeof expires_at !== "string") return;
    if (isTooDistant(expires_at, Date.now())) warn("The platform will refuse this expiry", LONGEST_LIFE, "expires_at");
    if (instantOf(expires_at) < Date.now()) {
      warn("The new API key will not work", `${expires_at} has passed. Choose a later expires_at.`, "expires_at");
    }
  },
  advice: (verb, { status }) => ({
    API_KEY_SCOPES_RETIRED: { text: RETIRED, at: "scopes" },
    API_KEY_LIFETIME_EXCEEDS_MAX: { text: LONGEST_LIFE, at: "expires_at" },
    invalid_state:
      verb === "update" &&
      `Only the tags of a key that is ${hasEnded(status) ? status : "expired or revoked"} can change. Apply with -replace for a new one.`,
  }),
  find: findOrRefuseHomeTenant(NOUN, KEYS),
  observe({ name, status, shown }, prior, { warn, importing }) {
    if (hasEnded(status)) {
      warn(
        `The API key "${name}" is ${status}`,
        "It no longer works. For a new one, set a later expires_at or apply with -replace.",
      );
    }
    const kept = { rate_limit: prior.rate_limit === 0 ? (shown.rate_limit ?? 0) : shown.rate_limit };
    if (importing || prior.scopes !== null || isBlank(shown.scopes ?? null)) return kept;
    warn(`The API key "${name}" still has scopes`, `It has ${shown.scopes?.join(", ")}. ${STILL_GRANTED}`);
    return { ...kept, scopes: null };
  },
  // A request without scopes leaves them as they are, and only an empty list clears them.
  update: ({ input, send }) =>
    send(["name", "description", "rate_limit", "tags", ...(input.scopes ? (["scopes"] as const) : [])]),
});

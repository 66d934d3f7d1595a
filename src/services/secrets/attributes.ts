import {
  computed,
  identifier,
  KEEP,
  notEmpty,
  nullableString,
  number,
  optional,
  optionalComputed,
  required,
  string,
  timestamps,
  wholeNumber,
  writeOnlyTwin,
  writeOnlyVersion,
} from "../../engine";

/** The status of a deleted secret, for as long as its recovery window lasts. */
export const PENDING_DELETION = "pendingDeletion";

const fixed = {
  absent: KEEP,
  unchangeable: "to change it, give the secret a new name too, which makes a new one",
} as const;

export const attributes = {
  id: identifier("ID of the secret."),
  name: required(string, "Name of the secret, unique in the tenant. It may hold `/`.", {
    replace: "a secret cannot be renamed",
    check: notEmpty,
  }),
  description: optional(string, "What the secret is for."),
  secret_value: optional(string, "The value. Set this or `secret_value_wo`.", {
    sensitive: true,
    absent: KEEP,
    check: notEmpty,
  }),
  secret_value_wo: writeOnlyTwin("secret_value"),
  secret_value_wo_version: writeOnlyVersion("secret_value"),
  content_type: optionalComputed(string, "Media type of the value. A new secret has `text/plain` by default.", {
    ...fixed,
    check: notEmpty,
  }),
  max_versions: optionalComputed(number, "How many versions are kept. A new secret has 10 by default.", {
    ...fixed,
    check: wholeNumber(1),
  }),
  recovery_window_days: optionalComputed(
    number,
    "How many days a deleted secret holds its name. At most 30, and a new secret has 7 by default. Whether 0 frees the name at once is not known.",
    { ...fixed, check: wholeNumber(0, 30) },
  ),
  current_version: computed(number, "Rises each time that a value is written.", {
    changesWith: ["secret_value", "secret_value_wo_version"],
  }),
  status: computed(nullableString, "`active`, or `pendingDeletion` once it has been deleted."),
  ...timestamps,
};

export type SecretSchema = typeof attributes;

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
  unchangeable: "to change it, also give the secret a new name, which creates a new secret",
} as const;

export const attributes = {
  id: identifier("ID of the secret."),
  name: required(string, "Name of the secret, unique in the tenant. It may contain `/`.", {
    replace: "a secret cannot be renamed",
    check: notEmpty,
  }),
  description: optional(string, "What the secret is for."),
  secret_value: optional(string, "Value of the secret. Set this or `secret_value_wo`.", {
    sensitive: true,
    absent: KEEP,
    check: notEmpty,
  }),
  secret_value_wo: writeOnlyTwin("secret_value"),
  secret_value_wo_version: writeOnlyVersion("secret_value"),
  content_type: optionalComputed(string, "Media type of the value. A new secret defaults to `text/plain`.", {
    ...fixed,
    check: notEmpty,
  }),
  max_versions: optionalComputed(number, "Number of versions to keep. A new secret defaults to 10.", {
    ...fixed,
    check: wholeNumber(1),
  }),
  recovery_window_days: optionalComputed(
    number,
    "Number of days for which the name stays reserved after the secret is deleted. At most 30. A new secret defaults to 7. It is not known whether 0 frees the name at once.",
    { ...fixed, check: wholeNumber(0, 30) },
  ),
  current_version: computed(number, "Version number, which increases each time that a value is written.", {
    changesWith: ["secret_value", "secret_value_wo_version"],
  }),
  status: computed(nullableString, "`active`, or `pendingDeletion` once it has been deleted."),
  ...timestamps,
};

export type SecretSchema = typeof attributes;

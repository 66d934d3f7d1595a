import { type Api, cached } from "../../api/api";
import { ApiError } from "../../api/api-error";
import {
  checkId,
  computed,
  ephemeralLookup,
  type Input,
  idType,
  isKnown,
  notEmpty,
  number,
  optionalComputed,
  string,
  theOneNamed,
} from "../../engine";
import { PENDING_DELETION } from "./attributes";
import { secret, secretsOfRun } from "./secret";

const attributes = {
  id: optionalComputed(idType, "ID of the secret. Set this or `name`.", { check: checkId }),
  name: optionalComputed(string, "Name of the secret.", { check: notEmpty }),
  secret_value: computed(string, "Current value of the secret.", { sensitive: true }),
  content_type: computed(string, "Media type of the value."),
  current_version: computed(number, "The version that was read."),
};

async function findByName(name: string | null, api: Api) {
  const [listed, twin] = (await secretsOfRun(api)).filter((row) => row.name === name);
  const found = listed && !twin ? await secret.find(api, { id: listed.id }) : null;
  if (found?.name === name && found.status !== PENDING_DELETION) return found;
  const rows = await cached(api, "secrets", () => secret.findAll(api));
  return secret.get(api, { id: theOneNamed(rows, { noun: "secret", id: null, name }).id });
}

async function readValue({ id, name }: Input<typeof attributes>, api: Api) {
  const found = await (id ? secret.get(api, { id }) : findByName(name, api));
  const { secret_value, content_type, current_version } = found.shown;
  if (found.status === PENDING_DELETION) throw new ApiError("It has been deleted, so the platform gives no value.");
  if (!secret_value)
    throw new ApiError("The platform answered without its value. Check that the credential may read it.");
  return {
    id: found.id,
    name: found.name ?? "",
    secret_value,
    content_type: content_type ?? "",
    current_version: current_version ?? 0,
  };
}

export const secretValue = ephemeralLookup({
  noun: "the value of a secret",
  doc: "Reads a secret's value, for use in a write-only argument or a provider block.",
  notes: `If the same apply creates the secret, set \`id\` and not \`name\`, so that Terraform waits for it.

Terraform cannot detect that an ephemeral value has changed. To send the value again after each change, set the write-only argument's \`_wo_version\` to the \`current_version\` of the \`frostmoln_secret\` data source or resource.`,
  attributes,
  validate({ id, name }, { error }) {
    if (isKnown([id, name]) && (id === null) === (name === null)) {
      error("Cannot tell which secret is meant", "Set exactly one of id and name.");
    }
  },
  read: readValue,
});

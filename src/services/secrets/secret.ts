import type { Api } from "../../api/api";
import { entity, importCommands, lookupOf, type ObjectResource, oncePerRun, type Planning } from "../../engine";
import { attributes, PENDING_DELETION, type SecretSchema } from "./attributes";
import { deleteSecret, updateSecret } from "./writes";

export const DEFAULTS = { content_type: "text/plain", max_versions: 10, recovery_window_days: 7 };

const heldFor = (days: number | null | undefined) =>
  days === 0
    ? "Nothing shows that a recovery window of 0 days frees a deleted secret's name at once."
    : `A deleted secret holds its name for its recovery window${days ? ` of ${days} days` : ""}, and cannot be purged sooner.`;

export const secret: ObjectResource<SecretSchema, undefined> = entity({
  noun: "secret",
  doc: "A secret value that the platform stores, with its earlier versions. Read it with the ephemeral resource of the same name.",
  notes: `\`secret_value\` is stored in state, and a change that was made elsewhere shows as drift. \`secret_value_wo\` is never stored, so such a change is not detected. An import stores no value.

${heldFor(null)} So a secret cannot be replaced under the same name, and a destroyed one cannot be recreated at once. To rotate it, change the value.`,
  path: "/secrets",
  list: { use: "search" },
  // The platform keeps no tags of its own here.
  tags: { reserved: /(?!)/ },
  protection: "data",
  loses: "every version of its value, and its name until the recovery window ends",
  attributes,
  validate({ secret_value, secret_value_wo }, { error }) {
    for (const [name, value] of Object.entries({ secret_value, secret_value_wo })) {
      if (typeof value === "string" && value.trim() === "")
        error(`${name} is blank`, "Check where its value comes from.");
    }
  },
  async plan(planning) {
    const { prior, config, set, error } = planning;
    // An imported secret keeps the value that it has.
    const isImported = prior?.secret_value === null && prior.secret_value_wo_version === null;
    if (config.secret_value === null && config.secret_value_wo === null && !isImported) {
      error("The secret has no value", "Set secret_value_wo with secret_value_wo_version, or else secret_value.");
    }
    if (prior) return;
    await refuseTakenName(planning);
    const { content_type, max_versions, recovery_window_days } = config;
    set({
      content_type: content_type ?? DEFAULTS.content_type,
      max_versions: max_versions ?? DEFAULTS.max_versions,
      recovery_window_days: recovery_window_days ?? DEFAULTS.recovery_window_days,
    });
  },
  planDestroy({ name, status, recovery_window_days: days }, { warn }) {
    if (status === PENDING_DELETION) return;
    warn(
      `The name of the secret "${name}" ${days === 0 ? "may" : "will"} stay taken`,
      `${heldFor(days)} Until it is free, no secret can have that name.`,
    );
  },
  advice: (verb, { status }) => ({
    "HTTP 409":
      verb === "create"
        ? `Another secret has this name, perhaps a deleted one. ${heldFor(null)} Choose another name, or wait.`
        : status === PENDING_DELETION && "The secret has been deleted. Give it a new name to make another.",
  }),
  observe({ name, status, shown }, _, { warn }) {
    if (status === PENDING_DELETION) {
      warn(
        `The secret "${name}" has been deleted, and its value cannot be read`,
        `${heldFor(shown.recovery_window_days)} After that, a plan makes it again. To have it sooner, give it a new name.`,
      );
    }
  },
  matches: ({ status }) => status !== PENDING_DELETION,
  // A tainted secret would be deleted, and its successor refused the name.
  create: () => ({ neverTaint: true }),
  update: updateSecret,
  delete: deleteSecret,
});

/** A list for each create or each value would make a large run take quadratic time. This one may be out of date. */
export const secretsOfRun = (api: Api) => oncePerRun(api, "secrets", () => secret.findAll(api));

/** Terraform plans a tainted secret as a plain create, and would delete it before its successor is refused the name. */
async function refuseTakenName(planning: Planning<SecretSchema>): Promise<void> {
  const {
    planned: { name },
    provider,
    typeName,
    action,
    ask,
    refuse,
    warn,
  } = planning;
  const holder = await ask(async (api) => {
    const listed = (await secretsOfRun(api)).find((found) => found.name === name);
    return listed ? secret.find(api, { id: listed.id }) : null;
  });
  if (holder === undefined && action() === "replace")
    warn("The new secret could not be checked before the old one is destroyed", "The list of secrets cannot be read.");
  if (!holder) return;
  const cure =
    holder.status === PENDING_DELETION
      ? "Choose another name, or wait."
      : `Choose another name, or change the value in place. If it is tainted, run terraform untaint. If it is not in state, import it:\n${importCommands(secret.type, typeName, {}, [holder])}`;
  const summary = `The name ${JSON.stringify(name)} is not free for the new secret`;
  const detail = `${holder.id} has that name. ${heldFor(holder.shown.recovery_window_days)} ${cure}`;
  if (provider.platform.strictReplacement) refuse({ summary, detail, at: "name" });
  else warn(summary, detail, "name");
}

export const secretLookup = lookupOf(secret, {
  doc: "The metadata of a secret, without its value. To read the value, use the ephemeral resource of the same name.",
});

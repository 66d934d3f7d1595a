import { ApiError } from "../../api/api-error";
import type { Created, Update } from "../../engine";
import { messageOf } from "../../runtime/errors";
import { changeSettings, dataServiceNotes, managedService, policyWhenEnabling, resize } from "../managed/shared";
import { extensionsLeftOut, without } from "./extension-plan";
import { changeExtensions, readExtensions } from "./extensions";
import { databaseAdvice, databaseDeclaration } from "./instance";
import { checkTime, type Postgres, postgresAttributes } from "./postgres-attributes";
import { planPostgres, validatePostgres } from "./postgres-plan";
import { finishRestore, INHERITED, restoreRequest, verifyRestore } from "./restore";
import { POSTGRES } from "./software";

const notes = `${dataServiceNotes}

**Point-in-time recovery** can only be turned on for an instance that was created with it, or for a restored copy. After you turn off recovery or backups, recovery cannot be turned on for 24 hours.

**A [restore](../guides/restoring.md#a-postgresql-instance)** creates a new instance, which must have the source's \`version\`, \`flavor_id\`, \`vpc_id\`, \`subnet_id\` and \`ha_enabled\`. Its \`storage_gb\` must equal the source's, or come to more than the source's \`size_bytes\`. A backup of the type \`base\` cannot be restored. A restore can take hours, so raise \`timeouts.create\`. Once the platform has accepted the restore, a failure is only a warning: the copy is kept, and the next plan shows what remains. Remove \`restore_from\` once the copy is running, and before you import a copy. Otherwise, replacing the source would replace the copy too.

**Extensions** that are loaded at start-up, such as \`timescaledb\`, restart the server when you add or remove them. An instance with a standby cannot change its extensions. If an extension fails to install on a new instance, that is a warning, and the next apply tries it again.`;

const timeIn = (detail: unknown) => (typeof detail === "string" && !checkTime(detail) ? detail : undefined);

export const postgres = managedService({
  ...databaseDeclaration(POSTGRES),
  doc: "A PostgreSQL server that the platform runs in one of your subnets.",
  notes,
  attributes: postgresAttributes,
  advice: (_verb, _known, { details }) => ({
    ...databaseAdvice,
    pitr_out_of_window: {
      text: `Choose a time from ${timeIn(details?.earliest) ?? "the source's earliest_restorable_time"} to ${timeIn(details?.latest) ?? "its latest_restorable_time"}.`,
      at: "restore_from",
    },
    pitr_cooldown: {
      text: `Recovery stays off for 24 hours after it, or backups, were turned off. Try again ${timeIn(details?.retryAfter)?.replace(/^/, "after ") ?? "then"}.`,
      at: "pitr_enabled",
    },
  }),
  validate: validatePostgres,
  plan: planPostgres,
  verify: verifyRestore,
  observe: ({ shown }, prior) => ({
    ha_enabled: shown.ha_enabled ?? prior.ha_enabled ?? false,
    // A platform without recovery says nothing of it, which is what false asks for.
    pitr_enabled: shown.pitr_enabled ?? (prior.pitr_enabled === false ? false : null),
  }),
  readMore: async ({ path }, _, { api, privateState }) =>
    privateState.get(extensionsLeftOut) ? {} : { extensions: await readExtensions(api, path) },

  create: (input, { api, tags }) => restoreRequest(input, api, tags),
  // A copy starts with its source's size and settings.
  matches: (_, { restore_from }, isFinished) =>
    !restore_from || isFinished || Object.fromEntries(["storage_gb", ...INHERITED].map((name) => [name, true])),
  async completeCreate(created) {
    created.save({ extensions: [] });
    // A copy has its source's.
    if (!created.input.extensions && !created.input.restore_from) created.privateState.set(extensionsLeftOut, true);
    if (created.input.restore_from) await finishRestore(created);
    await addExtensions(created);
  },
  update,
});

async function addExtensions<X>(created: Created<Postgres, X>): Promise<void> {
  const { id, input, warn } = created;
  await created.settled();
  await changeExtensions(created, "install", input.extensions ?? []).catch((error: unknown) =>
    warn(
      `The PostgreSQL instance ${id} lacks some of its extensions`,
      `${messageOf(error)}\n\nThe instance is kept, and the next apply installs what is missing.`,
      "extensions",
    ),
  );
}

async function update<X>(update: Update<Postgres, X>): Promise<void> {
  const { api, input, prior, changed } = update;
  const added = without(input.extensions, prior.extensions);
  // The old schedule may be too frequent for the new size, so a new one goes with the resize. The resize may not
  // store it, so it goes with the settings too.
  const backupSchedule = (changed("backup_schedule") && input.backup_schedule) || undefined;
  await resize(update, "storage_gb", { backupSchedule });
  const settings = INHERITED.filter((name) => name !== "backup_schedule" || backupSchedule);
  await changeSettings(update, ["name", "parameter_group_id", ...settings], policyWhenEnabling(update));

  await update.step(["extensions"], async () => {
    try {
      await changeExtensions(update, "install", added);
      await changeExtensions(update, "remove", without(prior.extensions, input.extensions));
    } catch (error) {
      if (error instanceof ApiError)
        update.save({ extensions: await readExtensions(api, update.path).catch(() => undefined) });
      throw error;
    }
  });
}

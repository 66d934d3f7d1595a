import * as v from "valibot";
import type { Wire } from "../../http/call";
import { kind } from "../../kind/kind";
import { store } from "../../kind/store";
import { newRecord, type Stored } from "../../platform/record";
import { conflict, optionalText, requiredText, wholeNumber, wrongState } from "../../platform/refusal";
import { serviceSettings, toggle } from "../../platform/settings";
import { optionalTags } from "../../platform/tags";
import type { Tenant } from "../../platform/tenant";
import { omitEmpty, shownTags } from "../../platform/wire";

export const settings = serviceSettings({
  secretsSoftDelete: toggle(true, "With false, a deleted secret goes at once, and frees its name."),
  secretsZeroWindow: toggle(
    false,
    "A secret with recoveryWindowDays 0 frees its name at once. With false, it takes 7 days.",
  ),
  secretsReturnValue: toggle(true, "With false, a GET of a secret leaves its value out, as it did for v0.36.2."),
});

interface Secret extends Stored {
  contentType: string;
  maxVersions: number;
  recoveryWindowDays: number;
  currentVersion: number;
  /** The values that are kept, oldest first. */
  versions: string[];
}

const PENDING = "pendingDeletion";
const secrets = store<Secret>({ noun: "secret", prefix: "sec" });

const secretWire: Wire<Secret> = (secret, spell) => ({
  ...omitEmpty({
    id: secrets.spell(spell, secret),
    name: secret.name,
    description: secret.description,
    contentType: secret.contentType,
    maxVersions: secret.maxVersions,
    recoveryWindowDays: secret.recoveryWindowDays,
    currentVersion: secret.currentVersion,
    status: secret.status,
    createdAt: secret.createdAt,
    updatedAt: secret.updatedAt,
  }),
  tags: shownTags(secret),
});

/** Equal bytes make a new version too. */
function addVersion(secret: Secret, { secretValue }: { secretValue?: string | null }): void {
  if (!secretValue) return;
  secret.versions = [...secret.versions, secretValue].slice(-secret.maxVersions);
  secret.currentVersion++;
}

/** The `clockSkew` setting can bring that day forward. */
function isPastRecovery({ settings }: Tenant, { deletedAt, recoveryWindowDays }: Secret): boolean {
  const window = (recoveryWindowDays || 7) * 86_400_000;
  return deletedAt !== undefined && Date.now() + settings.clockSkew >= Date.parse(deletedAt) + window;
}

function refusePending(secret: Secret): void {
  if (secret.status === PENDING) throw wrongState("the secret is pending deletion");
}

export const secretKind = kind(secrets, {
  name: "secrets",
  path: "/secrets",
  wire: secretWire,
  tagRules: (tags) => tags,
  create: {
    body: v.object({
      name: requiredText,
      secretValue: requiredText,
      description: optionalText,
      contentType: v.nullish(requiredText, "text/plain"),
      maxVersions: v.nullish(wholeNumber(1, 2 ** 31 - 1), 10),
      recoveryWindowDays: v.nullish(wholeNumber(0, 30), 7),
      tags: optionalTags,
    }),
    make({ name, secretValue, description, contentType, maxVersions, recoveryWindowDays }, { tenant, tags }) {
      const holder = secrets.rows(tenant).find((other) => other.name === name);
      if (holder && !isPastRecovery(tenant, holder)) throw conflict(`a secret named ${name} already exists`);
      if (holder) secrets.forget(tenant, holder);
      const record = newRecord(tenant, "active", { name, description, tags });
      return { ...record, contentType, maxVersions, recoveryWindowDays, currentVersion: 1, versions: [secretValue] };
    },
  },
  get: {
    wire(secret, spell, tenant) {
      const isReadable = secret.status !== PENDING && settings.of(tenant).secretsReturnValue;
      return { ...secretWire(secret, spell, tenant), secretValue: isReadable ? secret.versions.at(-1) : undefined };
    },
  },
  list: { key: "secrets" },
  update: {
    method: "PUT",
    // The fields that are fixed at create are ignored without a word.
    body: v.object({ secretValue: v.nullish(requiredText), description: v.nullish(v.string()), tags: optionalTags }),
    check: refusePending,
    apply: addVersion,
  },
  delete: {
    softStatus: PENDING,
    check: refusePending,
    done(secret, { tenant }) {
      const { secretsSoftDelete, secretsZeroWindow } = settings.of(tenant);
      if (!secretsSoftDelete || (secretsZeroWindow && secret.recoveryWindowDays === 0)) secrets.forget(tenant, secret);
    },
  },
  control: {
    seedDefaults: { name: "seeded", secretValue: "seeded value" },
    hidden: ({ versions }) => ({ secretValue: versions.at(-1), versions }),
    patch: { body: v.object({ secretValue: optionalText }), apply: addVersion },
  },
});

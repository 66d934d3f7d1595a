import * as v from "valibot";
import type { Api } from "../../api/api";
import { ApiError } from "../../api/api-error";
import { path } from "../../api/endpoint";
import { type Tags, tags } from "../../api/shapes";
import {
  allTimeouts,
  bool,
  checkId,
  checkWith,
  computed,
  defaulted,
  identifier,
  idType,
  isKnown,
  lookup,
  MAX_DEFAULTS,
  mapOf,
  type ObjectHandle,
  optionalComputed,
  problemWith,
  required,
  sameTags,
  setting,
  string,
} from "../../engine";
import { applyToExisting, isUnconfirmed, warnOfRun } from "./default-tags-run";

const readSet = async (api: Api, tenantId: string) =>
  (await api.get(path`/v1/tenants/${tenantId}/default-tags`, v.object({ tags }))).tags;

const writeSet = <S>({ change, path }: ObjectHandle<S, { tags: Tags }>, wanted: Tags) =>
  change({
    what: "the new set to show",
    send: { method: "PUT", path, body: { tags: wanted } },
    isDone: ({ extra }) => sameTags(extra.tags, wanted),
  });

function checkSet(tags: Tags): string | undefined {
  if (tags.size > MAX_DEFAULTS) return `There are ${tags.size} tags, and a tenant takes at most ${MAX_DEFAULTS}.`;
  const problems = [...tags].flatMap(([key, value]) => {
    const problem = problemWith(key, value);
    return problem ? [`${JSON.stringify(key)}: ${problem}`] : [];
  });
  return problems.join("\n") || undefined;
}

/** `current` is undefined if it could not be read. */
function warnOfOverwrite(current: Tags | undefined, wanted: Tags, warn: (summary: string, detail: string) => void) {
  if (!current) {
    return warn("The tenant's default tags could not be read", "Whatever defaults it has now are overwritten.");
  }
  const lost = [...current]
    .filter(([key, value]) => wanted.get(key) !== value)
    .map(([key]) => `${key} is ${wanted.has(key) ? "changed" : "removed"}`);
  if (lost.length === 0) return;
  warn(
    "This overwrites the tenant's default tags",
    `The resource owns the whole set, so ${lost.join(", ")}. To keep a tag, put it into tags.`,
  );
}

export const defaultTags = setting({
  noun: "set of default tags",
  doc: "Tags that the platform copies onto every new object in the tenant, whoever creates it. Destroying it removes all of the tenant's default tags.",
  notes: `A tenant has one set of default tags, so declare this resource only once. Creating it overwrites the existing set, and the plan warns about each key that would be lost. The API key needs the scopes \`organizations:read\` and \`organizations:write\`.

The copied tags show in each object's \`tags_all\`. Give objects a \`depends_on\` on this resource. Even then, a change can take 30 seconds to reach new objects. For tags that Terraform keeps up to date, use the provider's \`default_tags\`.`,
  key: ["tenant_id"],
  path: "/v1/tenants/{tenant_id}/default-tags",
  extra: v.object({ tags }),
  timeouts: allTimeouts("30m"),
  retries: [{ code: "NOT_AVAILABLE", never: true }],
  advice: () => ({ INSUFFICIENT_SCOPE: "The API key needs organizations:read and organizations:write." }),
  attributes: {
    id: identifier("The same as `tenant_id`."),
    tenant_id: computed(idType, "ID of the tenant that the provider works in.", { field: false }),
    tags: required(mapOf(string), "All of the tenant's default tags, at most 10.", {
      check: checkSet,
      emptyCounts: true,
      absent: new Map(),
    }),
    apply_to_existing_on_change: defaulted(
      bool,
      false,
      "Whether a change of `tags` also adds the missing keys to existing objects. This never changes an existing value, and skips images, boot volumes and instance snapshots.",
      { local: true },
    ),
  },

  async plan({ prior, planned, set, ask, warn }) {
    const tenantId = prior ? undefined : await ask(async (api) => api.connection.tenantId);
    if (!tenantId) return;
    set({ id: tenantId, tenant_id: tenantId });
    if (isKnown(planned.tags)) warnOfOverwrite(await ask((api) => readSet(api, tenantId)), planned.tags, warn);
  },
  create(input, { existing, warn }) {
    warnOfOverwrite(existing?.extra.tags, input.tags, warn);
    return {};
  },
  // An error would taint the resource, and its replacement would empty the set for a moment.
  async completeCreate(created) {
    const { tags, apply_to_existing_on_change } = created.input;
    if (!apply_to_existing_on_change || tags.size === 0 || !(await created.settled())) return;
    await applyToExisting(created).catch((error: unknown) => warnOfRun(error, created.warn));
  },
  async update(update) {
    const { tags, apply_to_existing_on_change } = update.input;
    await writeSet(update, tags);
    update.save({ tags, apply_to_existing_on_change });
    if (!apply_to_existing_on_change || tags.size === 0) return;
    await applyToExisting(update).catch((error: unknown) => {
      if (isUnconfirmed(error)) return warnOfRun(error, update.warn);
      throw error instanceof ApiError ? error.with(NOT_APPLIED) : error;
    });
  },
  delete: (deletion) => writeSet(deletion, new Map()),
});

const NOT_APPLIED =
  "\n\nThe default tags are saved, and new objects get them. They were not added to the objects that exist; the next change of tags tries that again.";

export const defaultTagsLookup = lookup({
  noun: "default tags",
  doc: "The tags that the platform copies onto every new object in a tenant.",
  attributes: {
    tenant_id: optionalComputed(idType, "ID of the tenant. Defaults to the provider's tenant.", { check: checkId }),
    tags: computed(mapOf(string), "The tags, or `{}` if there are none."),
  },
  async read(input, api) {
    const tenant_id = input.tenant_id ?? api.connection.tenantId;
    return { tenant_id, tags: await readSet(api, tenant_id) };
  },
});

checkWith(defaultTags, { places: async ({ connection }) => [{ tenant_id: connection.tenantId }] });

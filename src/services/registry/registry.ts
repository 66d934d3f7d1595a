import * as v from "valibot";
import { ApiError, factsOf } from "../../api/api-error";
import { numberOrZero, type Tags, tags as tagsShape } from "../../api/shapes";
import {
  bool,
  computed,
  identifier,
  isRefusal,
  keyed,
  lookup,
  mapOf,
  nullable,
  nullableString,
  number,
  sameTags,
  shapeOf,
  string,
  visibleTags,
} from "../../engine";
import { messageOf } from "../../runtime/errors";
import { registryTags } from "./common";

const SETTINGS = "/registry/settings";

/** Without a limit, the platform has not measured the usage either. */
const storageFigure = (field: "storageLimitBytes" | "storageUsedBytes") =>
  v.pipe(
    v.object({ storageLimitBytes: numberOrZero, storageUsedBytes: numberOrZero }),
    v.transform((storage) => (storage.storageLimitBytes > 0 ? storage[field] : null)),
  );

const attributes = {
  id: identifier("ID of the tenant."),
  enabled: computed(bool, "Whether the tenant has a registry.", {
    // A reply that does not say must not pass for "no".
    read: v.pipe(
      v.object({ enabled: v.boolean() }),
      v.transform(({ enabled }) => enabled),
    ),
  }),
  endpoint: computed(nullableString, "Host name to log in to."),
  namespace: computed(nullableString, "The tenant's part of an image's name: `ENDPOINT/NAMESPACE/IMAGE`."),
  storage_limit_bytes: computed(
    nullable(number),
    "Storage limit in bytes for the registry and its caches, or null if it is not known.",
    {
      read: storageFigure("storageLimitBytes"),
    },
  ),
  storage_used_bytes: computed(nullable(number), "Storage in use, in bytes.", {
    read: storageFigure("storageUsedBytes"),
  }),
};

export const containerRegistry = keyed({
  noun: "container registry",
  doc: "The tenant's container registry. Creating it starts billing. If the registry is already enabled, this resource takes it over.",
  notes:
    "The platform cannot turn a registry off. A destroy only removes it from state: images, credentials and billing remain.",
  key: [],
  createPath: SETTINGS,
  path: SETTINGS,
  updateMethod: "PATCH",
  tags: registryTags,
  attributes,
  async find({ read }) {
    const found = await read();
    if (found?.shown.enabled && !found.shown.namespace) {
      throw new ApiError("The platform shows the registry without its namespace. Try again.", { retryable: true });
    }
    return found?.shown.enabled ? found : null;
  },
  async create(_, { api, request, tags, existing, warn }) {
    if (existing) return null;
    // A tenant has one registry at most, so sending this twice does no harm.
    await api.send({ ...request, body: tags && request.body, repeatable: true }).catch((error: unknown) => {
      if (isRefusal(error, { reason: "REGISTRY_ALREADY_ENABLED" })) return;
      if (!factsOf(error).outcomeUnknown) throw error;
      // It may be billed from now on, so it goes into state, and a read decides.
      warn("The request to enable the registry went unanswered", messageOf(error));
    });
    return null;
  },
  async completeCreate({ tags, get, write }) {
    const { tags: current } = await get();
    // Tags that cannot be read are left for the next plan, since a write would replace them all.
    if (!tags || !current) return;
    const all: Tags = new Map([...current, ...tags]);
    if (!sameTags(all, current)) await write({ method: "PATCH", body: { tags: all } });
  },
  async delete({ warn }) {
    warn(
      "The container registry stays enabled",
      "The platform cannot turn it off, so it was only removed from state. Its images and credentials remain, and so does billing for their storage.",
    );
  },
});

const { id: _, ...settings } = attributes;
const Settings = v.intersect([shapeOf(settings), v.object({ tagsUnavailable: v.nullish(v.boolean()) })]);

export const registryLookup = lookup({
  noun: "the container registry",
  doc: "The tenant's container registry. Reading it never enables a registry: `enabled` is `false` if there is none.",
  attributes: { ...attributes, tags: computed(nullable(mapOf(string)), "Its tags, or null if they cannot be read.") },
  async read(_input, api, { warn }) {
    const reply = await api.send({ method: "GET", path: SETTINGS });
    const { tagsUnavailable, ...shown } = reply.parse(Settings);
    if (tagsUnavailable) warn("The registry's tags cannot be read just now", "tags is null for this run.");
    const { tags } = reply.parse(v.object({ tags: tagsShape }));
    return { ...shown, id: api.connection.tenantId, tags: tagsUnavailable ? null : visibleTags(registryTags, tags) };
  },
});

import * as v from "valibot";
import type { Tags } from "../api/shapes";
import {
  computed,
  type Draft,
  isKnown,
  mapOf,
  optional,
  type PrivateState,
  slot,
  string,
  UNKNOWN,
  type Unknown,
} from "../framework";
import { checkTags, type TagFamily } from "./tag-families";

export const tagAttributes = (family: TagFamily) => ({
  tags: optional(mapOf(string), "Tags. Keys that are set elsewhere are left alone, and show only in `tags_all`.", {
    check: (tags) => checkTags(family, tags),
  }),
  tags_all: computed(
    mapOf(string),
    "All tags on the object: `tags`, the provider's `default_tags` and any set elsewhere.",
  ),
});

type TagAttributes = ReturnType<typeof tagAttributes>;

// These keys are the vendor's provider's, so that state moves between the two.
const defaultKeys = slot("tftags_default_keys", v.array(v.string()));
/** From an import until the first write, the keys in `tags` were not put there by the configuration. */
const imported = slot("tftags_imported", v.literal(true));
const vendorImportPending = slot("tftags_import_pending", v.literal(true));

const NONE: Tags = new Map();
const only = (tags: Tags, keep: (key: string, value: string) => boolean): Tags =>
  new Map([...tags].filter(([key, value]) => keep(key, value)));

export const visibleTags = ({ reserved }: TagFamily, tags: Tags = NONE): Tags =>
  only(tags, (key) => !reserved.test(key));

export const sameTags = (a: Tags, b: Tags) => a.size === b.size && [...a].every(([key, value]) => b.get(key) === value);

interface Tagging {
  readonly defaults: Tags;
  readonly privateState: PrivateState;
}

/** What the object should hold: the keys that others set, under the defaults, under the configured ones. */
export function desiredTags(current: Tags, prior: Tags | null, wanted: Tags | null, tagging: Tagging): Tags {
  const { defaults, privateState } = tagging;
  const configured = privateState.get(imported) ? [] : (prior?.keys() ?? []);
  const managed = new Set([...configured, ...(privateState.get(defaultKeys) ?? [])]);
  return new Map([...only(current, (key) => !managed.has(key)), ...defaults, ...(wanted ?? [])]);
}

export function recordTagWrite({ defaults, privateState }: Tagging): void {
  privateState.set(defaultKeys, defaults.size > 0 ? [...defaults.keys()].sort() : undefined);
  privateState.set(imported, undefined);
  privateState.set(vendorImportPending, undefined);
}

export function planTags(
  draft: Pick<Draft<TagAttributes>, "prior" | "planned" | "set">,
  defaults: Tags | Unknown,
  privateState: PrivateState,
): void {
  const { prior } = draft;
  const { tags } = draft.planned;
  // On a create the tenant may add defaults of its own.
  if (!prior) return;
  // Only an update can store that the configuration now owns the imported keys.
  const takingOver = privateState.get(imported) && prior.tags?.size;
  if (defaults === UNKNOWN || !isKnown(tags) || takingOver) draft.set({ tags_all: UNKNOWN });
  else draft.set({ tags_all: desiredTags(prior.tags_all ?? NONE, prior.tags, tags, { defaults, privateState }) });
}

export function readTags(all: Tags, prior: Tags | null, tagging: Tagging & { importing: boolean }) {
  const { defaults, privateState, importing } = tagging;
  // A default that the object already has needs no write, and must still go when it leaves default_tags.
  const applied = [...only(defaults, (key, value) => all.get(key) === value).keys()];
  const remembered = (privateState.get(defaultKeys) ?? []).filter((key) => all.has(key) || defaults.has(key));
  const keys = [...new Set([...applied, ...remembered])].sort();
  privateState.set(defaultKeys, keys.length > 0 ? keys : undefined);

  if (!importing) return { tags_all: all, tags: prior && only(all, (key) => prior.has(key)) };
  const own = only(all, (key, value) => defaults.get(key) !== value);
  if (own.size > 0) privateState.set(imported, true);
  return { tags_all: all, tags: own.size > 0 ? own : null };
}

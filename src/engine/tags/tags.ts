import * as v from "valibot";
import type { Tags } from "../../api/shapes";
import {
  computed,
  isKnown,
  isMap,
  mapOf,
  optional,
  type PrivateState,
  type ResourceContext,
  type Schema,
  slot,
  string,
  UNKNOWN,
  type Value,
} from "../../framework";
import type { Planning } from "../declare/contexts";
import type { PlatformProvider } from "../provider/platform";
import { checkTags, type TagFamily } from "./families";

export const tagAttributes = (family: TagFamily) => ({
  tags: optional(
    mapOf(string),
    "Tags to put on the object. Tags that were set outside Terraform are left alone, and show only in `tags_all`.",
    {
      check: (tags) => checkTags(family, tags),
    },
  ),
  tags_all: computed(
    mapOf(string),
    "All tags on the object: `tags`, the provider's `default_tags` and any that were set outside Terraform.",
  ),
});

/** Null if there are none, or if they are not known yet. A value that is not known yet reads as empty. */
export const tagsIn = (value: Value = null): Tags | null =>
  isMap(value) ? new Map([...value].map(([key, text]) => [key, typeof text === "string" ? text : ""])) : null;

// These keys are the vendor's provider's, so that state moves between the two.
const defaultKeys = slot("tftags_default_keys", v.array(v.string()));
/** From an import until the first write, the keys in `tags` were not put there by the configuration. */
const imported = slot("tftags_imported", v.literal(true));
const vendorImportPending = slot("tftags_import_pending", v.literal(true));

const NONE: Tags = new Map();
const only = (tags: Tags, keep: (key: string, value: string) => boolean): Tags =>
  new Map([...tags].filter(([key, value]) => keep(key, value)));

export const sameTags = (a: Tags, b: Tags) => a.size === b.size && [...a].every(([key, value]) => b.get(key) === value);

interface Tagging {
  readonly defaults: Tags;
  readonly privateState: PrivateState;
}

export type TaggingContext = Pick<ResourceContext<Schema, PlatformProvider>, "provider" | "privateState">;

export function taggingOf({ provider, privateState }: TaggingContext): Tagging {
  const { defaultTags } = provider.platform;
  return { defaults: defaultTags === UNKNOWN ? NONE : defaultTags, privateState };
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

export function planTags({ most = Infinity }: TagFamily, context: Planning<Schema>): void {
  const { prior, planned } = context;
  const [stored, storedAll] = [tagsIn(prior?.tags), tagsIn(prior?.tags_all) ?? NONE];
  const all = desiredTags(storedAll, stored, tagsIn(planned.tags), taggingOf(context));
  // A replacement is planned again as a create, without the tags that were set elsewhere.
  if (all.size > most && !sameTags(all, storedAll) && !(prior && context.action() === "replace")) {
    const detail = `With default_tags and any that were set elsewhere there are ${all.size}, and the platform takes at most ${most}.`;
    context.refuse({ summary: "The platform will refuse this many tags", detail, at: "tags" });
  }
  // On a create the tenant may add defaults of its own.
  if (!prior) return;
  const isSettled = context.provider.platform.defaultTags !== UNKNOWN && isKnown(planned.tags);
  context.set({ tags_all: isSettled ? all : UNKNOWN });
  if (isSettled && stored && context.privateState.get(imported)) planImportedTags(stored, context);
}

/** A plan with no change stores nothing, so only an update can record that the configuration has the imported keys. */
function planImportedTags(stored: Tags, context: Planning<Schema>): void {
  if (!context.changed("tags")) context.privateState.set(imported, undefined);
  const { defaults } = taggingOf(context);
  const left = [...stored.keys()].filter((key) => !tagsIn(context.planned.tags)?.has(key) && !defaults.has(key));
  if (left.length === 0 || context.action() === "replace") return;
  context.warn(
    `Tags that came with the import stay on the object: ${left.join(", ")}`,
    "Someone else may have set them, so they only leave tags, and still show in tags_all. To remove one from the object, apply this plan, apply again with the key in tags, and then take it out.",
    "tags",
  );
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

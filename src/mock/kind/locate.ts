import type { Call } from "../http/call";
import type { Spell } from "../platform/ids";
import type { Stored } from "../platform/record";
import type { Tenant } from "../platform/tenant";
import type { Store } from "./store";

type Path = Pick<Call, "tenant" | "params">;

/** How many of a path's parameters it takes to name a record: one for it and each ancestor, but none for a singleton. */
function depth(store: Store<Stored> | undefined): number {
  return store ? depth(store.options.parent) + Number(store.key !== "singleton") : 0;
}

export const keyIn = (store: Store<Stored>, { params }: Path) =>
  store.key === "singleton" ? "" : (params[depth(store) - 1] ?? "");

/** The parent that a request's path names. It is undefined only for a store without parents. */
export function parentIn<T extends Stored>(store: Store<T>, path: Path): T["parent"] {
  const parents = store.options.parent;
  if (!parents) return undefined;
  const parent = target(parents, path);
  if (parent.gone) throw parents.missing(keyIn(parents, path));
  return parent;
}

/** As `target`, but only a missing parent is refused. */
export function findTarget<T extends Stored>(store: Store<T>, path: Path): T | undefined {
  const record = store.findRow(path.tenant, keyIn(store, path), parentIn(store, path));
  return record && store.options.isHidden?.(record) ? undefined : record;
}

/** The record that a request's path names, or a 404. The path's parameters name its ancestors first. */
export function target<T extends Stored>(store: Store<T>, path: Path): T {
  const record = findTarget(store, path);
  if (!record) throw store.missing(keyIn(store, path));
  return record;
}

/** What the control routes call a record: its ID if that is its key, else `PARENT/name`, or for a singleton `PARENT`. */
export function controlId(store: Store<Stored>, record: Stored, spell: Spell): string {
  if (store.key === "id") return store.spell(spell, record) ?? "";
  const { parent } = store.options;
  const parts = parent && record.parent ? [controlId(parent, record.parent, spell)] : [];
  if (store.key === "name") parts.push(record.name);
  return parts.join("/") || "only";
}

function controlIdParts(store: Store<Stored> | undefined): number {
  if (!store) return 0;
  return store.key === "id" ? 1 : controlIdParts(store.options.parent) + Number(store.key === "name");
}

export function byControlId<T extends Stored>(store: Store<T>, tenant: Tenant, id: string): T {
  const parents = store.key === "id" ? undefined : store.options.parent;
  const parts = id.split("/");
  const parent = parents && byControlId(parents, tenant, parts.splice(0, controlIdParts(parents)).join("/"));
  const record = store.findRow(tenant, parts.join("/"), parent);
  if (!record) throw store.missing(id);
  return record;
}

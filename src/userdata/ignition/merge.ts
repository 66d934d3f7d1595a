import {
  asList,
  asValues,
  identityOf,
  type ListShape,
  type ObjectField,
  type ObjectShape,
  PLACE,
  type Values,
} from "./fields";

/** Ignition's merge: the child's scalars win, and list items of one identity are merged in turn. */
export function merge<T>(shape: ObjectField<T>, parent: T, child: T): T {
  return mergeObjects(shape, asValues(parent), asValues(child)) as T; // both sides have the shape, and so has the result
}

function mergeObjects(shape: ObjectShape, parent: Values, child: Values): Values {
  const place = child[PLACE];
  const merged: Values = { [PLACE]: place ? { ...place, under: parent[PLACE] } : parent[PLACE] };
  for (const [name, field] of shape.fields) {
    const [ours, theirs] = [parent[name], child[name]];
    if (ours === undefined) merged[name] = theirs;
    else if (field.kind === "list")
      merged[name] = mergeLists(field, asList(ours), asList(theirs), claimed(shape, field, child));
    else if (field.kind === "object" && theirs) merged[name] = mergeObjects(field, asValues(ours), asValues(theirs));
    else merged[name] = theirs ?? ours;
  }
  return merged;
}

/** The identities that the child has in the siblings of a list: its link replaces the parent's file. */
function claimed(owner: ObjectShape, list: ListShape, child: Values): Set<string> {
  const identities = new Set<string>();
  for (const [name, sibling] of list.sharesKeys ? owner.fields : []) {
    if (sibling === list || sibling.kind !== "list" || !sibling.sharesKeys) continue;
    for (const item of asList(child[name])) identities.add(identityOf(sibling, item));
  }
  return identities;
}

function mergeLists(
  list: ListShape,
  parent: readonly unknown[],
  child: readonly unknown[],
  claimed: Set<string>,
): readonly unknown[] {
  if (child.length === 0 && claimed.size === 0) return parent;
  if (list.appendOnly) return parent.concat(child);
  const overrides = new Map(child.map((item) => [identityOf(list, item), item]));
  const used = new Set<unknown>();
  const merged: unknown[] = [];
  for (const item of parent) {
    const identity = identityOf(list, item);
    const override = overrides.get(identity);
    if (override === undefined) {
      if (!claimed.has(identity)) merged.push(item);
      continue;
    }
    used.add(override);
    if (list.removesWithout && asValues(override)[list.removesWithout] === undefined) continue;
    merged.push(list.item.kind === "object" ? mergeObjects(list.item, asValues(item), asValues(override)) : override);
  }
  return merged.concat(child.filter((item) => !used.has(item)));
}

/** Merges many documents in order. */
export const mergeAll = <T>(shape: ObjectField<T>, first: T, others: readonly T[]): T =>
  others.reduce((parent, child) => merge(shape, parent, child), first);

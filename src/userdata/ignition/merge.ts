import {
  asList,
  asValues,
  identityOf,
  isValues,
  type ListShape,
  type ObjectField,
  type ObjectShape,
  PLACE,
  type Values,
} from "./fields";

/** Ignition's merge, of each layer over those before it: its scalars win, and list items of one identity are merged in turn. */
export function merge<T>(shape: ObjectField<T>, layers: readonly T[]): T {
  return mergeObjects(shape, layers.map(asValues)) as T; // every layer has the shape, and so has the result
}

function mergeObjects(shape: ObjectShape, layers: readonly Values[]): Values {
  const merged: Values = {};
  for (const { [PLACE]: place } of layers) if (place) merged[PLACE] = { ...place, under: merged[PLACE] };
  for (const [name, field] of shape.fields) {
    const given = layers.map((layer) => layer[name]).filter((value) => value !== undefined);
    if (given.length === 0) continue;
    if (field.kind === "list") merged[name] = field.appendOnly ? given.flat() : mergeLists(shape, name, field, layers);
    else if (field.kind === "object" && given.length > 1) merged[name] = mergeObjects(field, given.map(asValues));
    else merged[name] = given.at(-1);
  }
  return merged;
}

function mergeLists(owner: ObjectShape, name: string, list: ListShape, layers: readonly Values[]): unknown[] {
  const versions = new Map<string | symbol, unknown[]>();
  for (const layer of layers) {
    if (list.sharesKeys && versions.size > 0)
      for (const identity of inSiblings(owner, list, layer)) versions.delete(identity);
    const seen = new Set<string>();
    for (const item of asList(layer[name])) {
      const identity = identityOf(list, item);
      const earlier = versions.get(identity);
      // A duplicate within one layer stays apart, for the checks to find.
      if (seen.has(identity)) versions.set(Symbol(), [item]);
      else if (!earlier) versions.set(identity, [item]);
      else if (list.removesWithout && asValues(item)[list.removesWithout] === undefined) versions.delete(identity);
      else earlier.push(item);
      seen.add(identity);
    }
  }
  const { item } = list;
  return [...versions.values()].map((all) =>
    item.kind === "object" && all.length > 1 ? mergeObjects(item, all.filter(isValues)) : all[0],
  );
}

/** A layer's link replaces an earlier file at the same path. */
function inSiblings(owner: ObjectShape, list: ListShape, layer: Values): string[] {
  return [...owner.fields].flatMap(([name, sibling]) =>
    sibling !== list && sibling.kind === "list" && sibling.sharesKeys
      ? asList(layer[name]).map((item) => identityOf(sibling, item))
      : [],
  );
}

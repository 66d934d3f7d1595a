// `--only` and `--tag`.

import { type ImportableType, nearestHint, type TenantObject, tagsIn } from "../engine";
import { type Catalog, shortName } from "./catalog";

export interface Filters {
  /** Services and types. None means all. */
  readonly only: readonly string[];
  readonly tags: ReadonlyMap<string, string>;
}

/** Throws for a word that names nothing that can be exported. */
export function pickTypes(only: Filters["only"], types: readonly ImportableType[], { serviceOf }: Catalog) {
  const namesOf = ({ name }: ImportableType) => [name, shortName(name), serviceOf.get(name) ?? name];
  const wanted = only.map((word) => word.toLowerCase());
  const unknown = wanted.find((word) => !types.some((type) => namesOf(type).includes(word)));
  if (unknown === undefined) {
    return types.filter((type) => wanted.length === 0 || namesOf(type).some((name) => wanted.includes(name)));
  }
  const exists = [...serviceOf].some(([name, service]) => [name, shortName(name), service].includes(unknown));
  const hint = exists ? "The API does not show it." : nearestHint(unknown, [...new Set(types.flatMap(namesOf))]);
  const services = [...new Set(types.map(({ name }) => serviceOf.get(name)))].join(", ");
  throw new Error(
    `--only ${JSON.stringify(unknown)} is no service or type that can be exported. ${hint}\nThe services are ${services}.`,
  );
}

/** Whether it has all of the tags, or belongs to an object that has. */
export function isTagged(object: TenantObject, wanted: Filters["tags"]): boolean {
  const tags = tagsIn(object.state.tags_all);
  if ([...wanted].every(([key, value]) => tags?.get(key) === value)) return true;
  return object.parent !== undefined && isTagged(object.parent, wanted);
}

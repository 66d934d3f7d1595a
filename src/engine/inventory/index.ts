// Finds every object of a tenant that can be imported. It only reads.

import { idKey } from "../../api/ids";
import { messageOf } from "../../runtime/errors";
import { groupBy } from "../../runtime/group-by";
import { probeOf } from "../check/probe";
import { objectTypeOf } from "../plan/references";
import type { ExportRules } from "./export-rules";
import type { Declared, Gap, ImportableType, Tenant, TenantObject } from "./objects";
import { parentTypesOf, placeUnder } from "./parents";
import { sharingReads } from "./shared-reads";
import { type Session, typeReader } from "./type-reader";

type Named = string | Declared<unknown>;

export interface Inventory {
  readonly types: ReadonlyMap<string, ImportableType>;
  readonly tenant: Tenant;
  objectsOf(typeName: string): Promise<readonly TenantObject[]>;
  /** A view in which the other types have no objects. */
  limitedTo(typeNames: ReadonlySet<string>): Tenant;
  /** These types, and those through which their objects were found. */
  withSources(typeNames: Iterable<string>): Set<string>;
  readonly gaps: Gap[];
}

export async function openInventory(
  { api: direct, ...caller }: Session,
  rulesOf: (type: ImportableType) => ExportRules,
  onRead: (count: number) => void,
): Promise<Inventory> {
  const api = sharingReads(direct);
  const types = await importableTypes(caller);
  const names = new Map([...types.values()].map(({ declaration, name }) => [declaration, name]));
  const gaps: Gap[] = [];
  const sources = new Map<string, Set<string>>();

  async function read(type: ImportableType): Promise<TenantObject[]> {
    const { name: typeName, declaration, resource } = type;
    const onGap = (message: string) => void gaps.push({ typeName, message });
    const { readOne, readAll } = typeReader(type, { ...caller, api }, onGap);
    const { identify } = rulesOf(type);
    const used = new Set<string>();
    sources.set(typeName, used);

    async function places() {
      if (identify) return identify(view((name) => Boolean(used.add(name))));
      const given = await probeOf(resource)?.places?.(api);
      const parentTypes = parentTypesOf(declaration);
      if (given || parentTypes.length === 0) return (given ?? [{}]).map((known) => ({ known }));
      for (const name of parentTypes) used.add(name);
      return (await Promise.all(parentTypes.map(objectsOf))).flat().map((parent) => ({
        known: placeUnder(declaration, parent.type.declaration, parent.state),
        parent,
      }));
    }
    const found = await places().catch((error: unknown) => onGap(messageOf(error)));
    const reads = (found ?? []).map(async (place) => {
      const objects = await (declaration.list && !identify ? readAll(place) : readOne(place));
      onRead(objects.length);
      return objects;
    });
    return (await Promise.all(reads)).flat();
  }

  const objectsOf = once((typeName) => {
    const type = types.get(typeName);
    if (!type) throw new Error(`${typeName} is no type of API object.`);
    return read(type);
  });

  const indexOf = once((typeName) =>
    once(async (attribute) => {
      const withValue = (await objectsOf(typeName)).filter(({ state }) => typeof state[attribute] === "string");
      return groupBy(withValue, ({ state }) => idKey(String(state[attribute])));
    }),
  );

  function view(shows: (typeName: string) => boolean): Tenant {
    const nameOf = (type: Named) => (typeof type === "string" ? type : (names.get(type.type) ?? ""));
    async function where(type: Named, attribute: string, value: unknown) {
      if (typeof value !== "string" || !shows(nameOf(type))) return [];
      return (await indexOf(nameOf(type))(attribute)).get(idKey(value)) ?? [];
    }
    const all = async (type: Named) => (shows(nameOf(type)) ? objectsOf(nameOf(type)) : []);
    const everything = async () => (await Promise.all([...types.keys()].map(all))).flat();
    // Safe because a type's objects are built from its own declaration.
    return { api, all, everything, where } as Tenant;
  }

  function withSources(typeNames: Iterable<string>): Set<string> {
    const all = new Set(typeNames);
    for (const name of all) for (const source of sources.get(name) ?? []) all.add(source);
    return all;
  }

  const limitedTo = (typeNames: ReadonlySet<string>) => view((name) => typeNames.has(name));
  return { types, tenant: view(() => true), objectsOf, limitedTo, withSources, gaps };
}

async function importableTypes({ provider }: Pick<Session, "provider">): Promise<Map<string, ImportableType>> {
  const types = new Map<string, ImportableType>();
  for (const [name, load] of Object.entries(provider.platform.resources)) {
    const resource = await load();
    const declaration = objectTypeOf(resource);
    if (declaration) types.set(name, { name, resource, declaration });
  }
  return types;
}

function once<T>(make: (key: string) => T): (key: string) => T {
  const made = new Map<string, T>();
  return (key) => {
    const value = made.get(key) ?? make(key);
    made.set(key, value);
    return value;
  };
}

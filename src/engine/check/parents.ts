// Finds the parents under which a type's objects can be looked for. No list is fetched before it is needed, or twice.

import type { Api } from "../../api/api";
import type { Values } from "../../framework";
import { withoutUndefined } from "../codec/fields";
import type { ObjectType } from "../declare/object-type";
import { parentTypesOf, placeUnder, scopeOf } from "../inventory/parents";
import { listPath, openStore } from "../read/store";

/** How many objects of one list are looked under. */
const MOST_PARENTS = 50;

const pathOf = (type: ObjectType) => (type.list ? listPath(type) : type.path);

export class Parents {
  /** `types` has, by name, those that may be read. */
  constructor(
    private readonly api: Api,
    private readonly types: ReadonlyMap<string, ObjectType>,
  ) {}

  /** Each set of parents that exists. */
  async *places(type: ObjectType): AsyncGenerator<Partial<Values>> {
    if (scopeOf(type).length === 0) return yield {};
    for (const name of parentTypesOf(type)) {
      const parentType = this.types.get(name);
      if (parentType) for await (const parent of this.objectsOf(name)) yield placeUnder(type, parentType, parent);
    }
  }

  /** A list that fails shows in its own type's verdict. */
  async *objectsOf(typeName: string): AsyncGenerator<Values> {
    const type = this.types.get(typeName);
    if (!type?.list) return;
    for await (const place of this.places(type)) {
      const rows = await openStore(type, place)
        .listOnce(this.api)
        .catch(() => []);
      for (const { id, shown } of rows.slice(0, MOST_PARENTS)) yield withoutUndefined({ ...shown, ...place, id });
    }
  }

  /** The fields that other types' rows have in the reply that lists this type's. */
  neighbours(type: ObjectType): string[] {
    const sharing = [...this.types.values()].filter((other) => pathOf(other) === pathOf(type));
    return sharing.flatMap(({ list }) => list?.key ?? []);
  }
}

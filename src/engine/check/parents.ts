// Finds the parents under which a type's objects can be looked for. No list is fetched before it is needed, or twice.

import type { Api } from "../../api/api";
import type { Values } from "../../framework";
import { namesIn, textIn } from "../codec/fields";
import type { AnyObject, ObjectType } from "../declare/object-type";
import { listPath, listScope, openStore } from "../read/store";

/** How many objects of one list are looked under. */
const MOST_PARENTS = 50;

const pathOf = (type: ObjectType) => (type.list ? listPath(type) : type.path);

const withoutNames = (template: string) => template.replace(/\{\w+\}/g, "{}");

/** The attributes that must be known before anything of a type can be read. */
const parentsOf = (type: ObjectType): readonly string[] =>
  type.list ? listScope(type) : [...new Set([...namesIn(type.path), ...(type.key ?? [])])];

export class Parents {
  /** `types` has, by name, those that may be read. */
  constructor(
    private readonly api: Api,
    private readonly types: ReadonlyMap<string, ObjectType>,
  ) {}

  /** Each set of parents that exists. */
  async *places(type: ObjectType, place: Values = {}): AsyncGenerator<Values> {
    const name = parentsOf(type).find((one) => !(one in place));
    if (name === undefined) return yield place;
    for await (const id of this.idsFor(name, type, place)) yield* this.places(type, { ...place, [name]: id });
  }

  async *objectsOf(typeName: string): AsyncGenerator<Values> {
    const type = this.types.get(typeName);
    if (!type) return;
    for await (const place of this.places(type)) {
      for (const { id } of await this.rows(type, place)) yield { ...place, id };
    }
  }

  /** The fields that other types' rows have in the reply that lists this type's. */
  neighbours(type: ObjectType): string[] {
    const sharing = [...this.types.values()].filter((other) => pathOf(other) === pathOf(type));
    return sharing.flatMap(({ list }) => list?.key ?? []);
  }

  /** A parent in the path is listed at what comes before it. Any other is named after its type, as `vpc_id` is. */
  private async *idsFor(name: string, type: ObjectType, place: Values): AsyncGenerator<string> {
    const [before = "", after] = pathOf(type).split(`/{${name}}`);
    const isParent = ([typeName, other]: [string, ObjectType]) =>
      after === undefined
        ? `${typeName}_id` === `frostmoln_${name}`
        : withoutNames(pathOf(other)) === withoutNames(before);
    const known = namesIn(before).map((one) => textIn(place, one));
    for (const [, parent] of [...this.types].filter(isParent)) {
      const scope = Object.fromEntries(namesIn(pathOf(parent)).map((one, index) => [one, known[index] ?? null]));
      const ownKey = parent.key?.at(-1);
      for (const { id, shown } of await this.rows(parent, scope)) yield (ownKey && textIn(shown, ownKey)) || id;
    }
  }

  /** A list that fails shows in its own type's verdict. */
  private async rows(type: ObjectType, place: Values): Promise<readonly AnyObject[]> {
    const store = openStore(type, place);
    return store.canList ? (await store.listOnce(this.api).catch(() => [])).slice(0, MOST_PARENTS) : [];
  }
}

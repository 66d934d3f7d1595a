// Lists of what the platform offers.
import * as v from "valibot";
import type { Api } from "../api/api";
import { type ListRoute, listOnce } from "../api/paging";
import { many, text } from "../api/shapes";
import { type Attribute, listOf, object, type State } from "../framework";
import type { NestedSchema } from "../framework/attributes";
import { computed } from "./attributes";
import { lookup, nearestHint } from "./lookup";
import { shapeOf } from "./read-reply";

export interface Catalog<S> extends ListRoute<State<S>> {
  readonly attributes: S;
}

/** A list whose rows have these attributes. Read it with `listOnce`. */
export const catalog = <S extends NestedSchema>(
  route: Omit<ListRoute<unknown>, "item">,
  attributes: S,
): Catalog<S> => ({
  ...route,
  attributes,
  item: shapeOf(attributes),
});

/** A data source with no arguments, whose one attribute has all rows of a catalogue. */
export function catalogLookup<S extends NestedSchema>(
  source: Catalog<S>,
  { name, noun, doc }: { name: string; noun: string; doc: string },
) {
  const rows: Attribute = computed(listOf(object(source.attributes)), `The ${noun}, in the platform's order.`);
  const route: ListRoute<State<NestedSchema>> = { ...source, item: shapeOf<NestedSchema>(source.attributes) };
  return lookup({
    noun,
    doc,
    attributes: { [name]: rows },
    read: async (_, api) => ({ [name]: await listOnce(api, route) }),
  });
}

/** For an attribute's `verify`: says so if the value is not among those that are offered. */
export const notOffered = (noun: string, value: string, offered: readonly string[]): string | undefined =>
  offered.includes(value)
    ? undefined
    : `The ${noun} ${JSON.stringify(value)} is not on offer. ${nearestHint(value, offered)}`;

/** Makes a `verify` for the ID of an object that has to exist. */
export const mustExist =
  (noun: string, pathOf: (id: string) => string) =>
  async (ids: string | readonly string[], api: Api): Promise<string | undefined> => {
    for (const id of [ids].flat()) {
      const read = () => api.find(pathOf(id), v.unknown());
      // One "not found" is a doubt.
      if ((await read()) === null && (await read()) === null) return `There is no ${noun} ${id}.`;
    }
    return undefined;
  };

const regions = {
  path: "/v1/regions",
  key: "data",
  item: v.object({ availabilityZones: many(v.object({ id: text })) }),
};

export async function verifyZone(zone: string | null, api: Api): Promise<string | undefined> {
  const zones = (await listOnce(api, regions)).flatMap(({ availabilityZones }) =>
    availabilityZones.map(({ id }) => id),
  );
  return notOffered("zone", zone ?? "", zones);
}

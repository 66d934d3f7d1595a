// Lists of what the platform offers.
import * as v from "valibot";
import type { Api } from "../../api/api";
import { type ListRoute, listOnce } from "../../api/paging";
import { many, text } from "../../api/shapes";
import { type Attribute, listOf, object, type State } from "../../framework";
import type { NestedSchema } from "../../framework/attributes";
import { shapeOf } from "../codec/read-reply";
import { computed } from "../declare/attributes";
import { lookup, nearestHint } from "./lookup";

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
  const route: ListRoute<State<NestedSchema>> = {
    ...source,
    looksLikeRow: undefined,
    item: shapeOf<NestedSchema>(source.attributes),
  };
  return lookup({
    noun,
    doc,
    attributes: { [name]: rows },
    read: async (_, api) => ({ [name]: await listOnce(api, route) }),
  });
}

/** Says so if the value is not among those that are offered. */
export const notOffered = (noun: string, value: string, offered: readonly string[]): string | undefined =>
  offered.includes(value)
    ? undefined
    : `The ${noun} ${JSON.stringify(value)} is not on offer. ${nearestHint(value, offered)}`;

/** For `references`: each value must be in a catalogue. `valuesOf` gives those that a row offers. */
export const offeredIn =
  <Row>(noun: string, route: ListRoute<Row>, valuesOf: (row: Row) => string | readonly string[]) =>
  async (values: string | readonly string[], api: Api): Promise<string | undefined> => {
    const offered = (await listOnce(api, route)).flatMap(valuesOf);
    return [values]
      .flat()
      .map((value) => notOffered(noun, value, offered))
      .find(Boolean);
  };

const regions = {
  path: "/v1/regions",
  key: "data",
  item: v.object({ id: text, availabilityZones: many(v.object({ id: text })) }),
};

export const offeredRegions = offeredIn("region", regions, ({ id }) => id);
export const offeredZones = offeredIn("zone", regions, ({ availabilityZones }) =>
  availabilityZones.map(({ id }) => id),
);

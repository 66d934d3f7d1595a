// Objects of the platform's that are referred to through a data source, such as its public images.

import { idKey } from "../api/ids";
import type { ImportableType, Inventory, Lookup, TenantObject } from "../engine";
import { messageOf } from "../runtime/errors";
import type { Catalog } from "./catalog";

export class DataBlock {
  label = "";

  constructor(
    readonly type: ImportableType,
    readonly lookup: Lookup,
  ) {}

  get address(): string {
    return `data.${this.type.name}.${this.label}`;
  }
}

export interface Lookups {
  has(object: TenantObject): Promise<boolean>;
  /** By the `idKey` of their IDs. */
  all(): Promise<ReadonlyMap<string, DataBlock>>;
}

/** Nothing is read before it is asked for. */
export function openLookups({ types, tenant, gaps }: Inventory, { rulesOf }: Catalog): Lookups {
  const read = new Map<ImportableType, Promise<DataBlock[]>>();
  async function readType(type: ImportableType): Promise<DataBlock[]> {
    try {
      return (await rulesOf(type).lookups?.(tenant))?.map((lookup) => new DataBlock(type, lookup)) ?? [];
    } catch (error) {
      gaps.push({ typeName: type.name, message: messageOf(error) });
      return [];
    }
  }
  function blocksOf(type: ImportableType): Promise<DataBlock[]> {
    const blocks = read.get(type) ?? readType(type);
    read.set(type, blocks);
    return blocks;
  }
  return {
    has: async ({ type, state }) => (await blocksOf(type)).some(({ lookup }) => lookup.id === state.id),
    async all() {
      const blocks = (await Promise.all([...types.values()].map(blocksOf))).flat();
      return new Map(blocks.map((block) => [idKey(block.lookup.id), block]));
    },
  };
}

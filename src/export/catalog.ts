// What the services say about their types.

import type { Exported, ExportRules, ImportableType } from "../engine";

/** By name, which is also that of its file. */
export type Services = {
  readonly [name: string]: Partial<Record<"resources", object>> & Exported;
};

export interface Catalog {
  readonly serviceOf: ReadonlyMap<string, string>;
  rulesOf(type: ImportableType): ExportRules;
}

export async function loadCatalog(services: Services): Promise<Catalog> {
  const serviceOf = new Map<string, string>();
  const rules = new Map<object, ExportRules>();
  for (const [name, service] of Object.entries(services)) {
    for (const typeName of Object.keys(service.resources ?? {})) serviceOf.set(typeName, name);
    for (const one of (await service.exportRules?.()) ?? []) rules.set(one.type, one);
  }
  return { serviceOf, rulesOf: ({ declaration }) => rules.get(declaration) ?? {} };
}

/** Such as `dns_zone`. */
export const shortName = (typeName: string): string => typeName.slice(typeName.indexOf("_") + 1);

import type { Api } from "../api/api";
import { idKey } from "../api/ids";
import type { Stored } from "../framework";
import type { AnyObjectType, ApiObject, Shared } from "./object-type";

/** The objects among which a create's own would be, and a name for that place. */
export function neighbourhood(type: AnyObjectType, known: Stored<Shared>) {
  const store = type.store(known);
  const id = type.idFor?.(known);
  return {
    name: `${type.noun} ${idKey(id ?? store.scope ?? store.path)}`,
    async list(api: Api): Promise<readonly ApiObject[]> {
      if (id === undefined) return store.list?.(api) ?? [];
      const found = await store.find(api, id);
      return found ? [found] : [];
    },
  };
}

export const isBroken = ({ status }: ApiObject): boolean => /^(error|failed)/i.test(status ?? "");
export const isUnfinished = ({ status }: ApiObject): boolean => /^(build|creating|pending)/i.test(status ?? "");

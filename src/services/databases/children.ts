// What backups and read replicas have in common.

import * as v from "valibot";
import type { Api } from "../../api/api";
import { path } from "../../api/endpoint";
import { listAll } from "../../api/paging";
import { text, textOrNull } from "../../api/shapes";
import { OtherType, type Reading } from "../../engine";
import { ALL_SOFTWARE, databasePath, type Software } from "./software";

const Parent = v.object({ id: text, type: textOrNull, engine: textOrNull });
const databases = { path: "/databases", key: "instances", paging: "offset", item: Parent } as const;

/** `suffix` ends the resource type's name, and `collection` is its segment in paths. */
export function childOf(software: Software, suffix: string, collection: string) {
  async function checkParent({ instance_id: id }: { readonly instance_id: string | null }, api: Api): Promise<object> {
    const parent = await api.find(databasePath(id), Parent);
    const actual = parent?.type ?? parent?.engine ?? software.type;
    if (actual === software.type) return {};
    const other = ALL_SOFTWARE.find(({ type }) => type === actual);
    const cure = other ? ` Use ${other.prefix}_${suffix} for it.` : "";
    throw new OtherType(`The instance ${id} runs ${actual}, not ${software.title}.${cure}`, { field: "instance_id" });
  }
  type Child = Parameters<typeof checkParent>[0];

  return {
    lock: "instance_id",
    async locate(id: string, api: Api) {
      // Databases of the other kind are tried too, so that the error can name the right type.
      for (const parent of await listAll(api, databases)) {
        const found = await api.find(databasePath(parent.id) + path`/${collection}/${id}`, v.unknown());
        if (found !== null) return { instance_id: parent.id };
      }
      return null;
    },
    create: (input: Child, { api }: { readonly api: Api }) => checkParent(input, api),
    // A database never changes its kind, so later reads need not ask again.
    readMore: async (_: object, prior: Child, { api, importing }: Pick<Reading<never>, "api" | "importing">) =>
      importing ? checkParent(prior, api) : {},
  } as const;
}

// What backups and read replicas have in common.
import * as v from "valibot";
import type { Api } from "../../api/api";
import { ApiError } from "../../api/api-error";
import { path } from "../../api/endpoint";
import { listAll } from "../../api/paging";
import { text, textOrNull } from "../../api/shapes";
import { mustExist, type Reading } from "../../engine";
import { ALL_SOFTWARE, databasePath, type Software } from "./software";

const Parent = v.object({ id: text, type: textOrNull, engine: textOrNull });
const databases = { path: "/databases", key: "instances", paging: "offset", item: Parent } as const;

/** `suffix` ends the resource type's name, and `collection` is its segment in paths. */
export function childOf(software: Software, suffix: string, collection: string) {
  async function wrongParent(id: string | null, api: Api): Promise<string | undefined> {
    const parent = await api.find(databasePath(id), Parent);
    const actual = parent?.type ?? parent?.engine ?? software.type;
    if (actual === software.type) return undefined;
    const other = ALL_SOFTWARE.find(({ type }) => type === actual);
    return `The instance ${id} runs ${actual}, not ${software.title}.${other ? ` Use ${other.prefix}_${suffix} for it.` : ""}`;
  }

  async function checkParent({ instance_id }: { readonly instance_id: string | null }, api: Api): Promise<object> {
    const problem = await wrongParent(instance_id, api);
    if (problem) throw new ApiError(problem, { field: "instance_id" });
    return {};
  }

  const parentExists = mustExist(`${software.title} instance`, databasePath);
  type Child = { readonly instance_id: string | null };
  return {
    verifyParent: async (id: string, api: Api) => (await parentExists(id, api)) ?? wrongParent(id, api),
    declaration: {
      version: 1,
      lock: "instance_id",
      parseImportId: (id: string) => (id.includes("/") ? undefined : { id }),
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
      readMore: async (_: string, prior: Child, { api, importing }: Pick<Reading<never>, "api" | "importing">) =>
        importing ? checkParent(prior, api) : {},
    },
  } as const;
}

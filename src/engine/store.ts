import type { Api } from "../api/api";
import { ApiError, nullIfGone } from "../api/api-error";
import { path } from "../api/endpoint";
import { idKey, sameId } from "../api/ids";
import { type ListRoute, listAll, listOnce } from "../api/paging";
import { parsePart } from "../api/shapes";
import type { Values } from "../framework";
import { equivalent } from "../framework/equality";
import { fillPath, namesIn, pick, textIn } from "./fields";
import { type AnyFound, isDeleted, keyOf, type ObjectType } from "./object-type";
import { rowOfSharedList, rowsInParentsList } from "./shared-refresh";

/** The objects of one type under one parent, and the ways to read them. */
export interface Store {
  /** The same for all stores that list the same objects. */
  readonly name: string;
  readonly canList: boolean;
  pathOf(id: string): string;
  /** One read. Null is the service's own word that there is no such object. */
  find(api: Api, id: string): Promise<AnyFound | null>;
  /** Like `find`, but it may be served from a list that many refreshes share. */
  refresh(api: Api, id: string): Promise<AnyFound | null>;
  /** The server is asked to filter by those of `like` that it can, and may not. */
  list(api: Api, like?: Partial<Values>): Promise<readonly AnyFound[]>;
  /** Like `list`, but fetched once until the next write. */
  listOnce(api: Api, like?: Partial<Values>): Promise<readonly AnyFound[]>;
  /** For reading page by page. Each page must go through `own`. */
  listRoute(like?: Partial<Values>): ListRoute<AnyFound>;
  /** The rows that are live objects of this store. */
  own(rows: readonly AnyFound[]): readonly AnyFound[];
}

const listPath = ({ route, createPath }: ObjectType) => route.list?.path ?? createPath ?? route.path;

/** The attributes that must be known to list a type's objects. */
export const listScope = (type: ObjectType): string[] => [
  ...namesIn(listPath(type)),
  ...Object.keys(type.route.list?.within ?? {}),
];

/** `known` has the parents, and the key of a keyed object. */
export function openStore(type: ObjectType, known: Partial<Values>): Store {
  const { route, attributes, key, shape } = type;
  const scope = listScope(type);
  const agrees = (name: string, { shown }: AnyFound) =>
    attributes[name] !== undefined && equivalent(attributes[name].type, shown[name] ?? null, known[name] ?? null);

  function pathOf(id: string): string {
    // A gateway that decodes the path before it routes would take such an ID to another object.
    if (!key && id.includes("/")) throw new ApiError(`${JSON.stringify(id)} is not an ID: it has a slash in it.`);
    return fillPath(route.path, known) + (key ? "" : path`/${id}`);
  }

  function listRoute(like: Partial<Values> = {}): ListRoute<AnyFound> {
    const parameters = (names: { readonly [name: string]: string | undefined } = {}, values: Partial<Values>) =>
      Object.entries(names).flatMap(([name, parameter]) => {
        const value = textIn(values, name);
        return parameter && value ? [[parameter, value]] : [];
      });
    const query = Object.fromEntries([
      ...parameters(route.list?.filters, like),
      ...parameters(route.list?.within, known),
    ]);
    return {
      path: fillPath(listPath(type), known),
      key: route.list?.key,
      paging: route.list?.paging,
      item: shape,
      query,
    };
  }

  const own = (rows: readonly AnyFound[]) =>
    rows
      .filter((row) => !isDeleted(type, row) && !type.otherType?.(row))
      .filter((row) => Object.keys(route.list?.within ?? {}).every((name) => agrees(name, row)))
      .map((row) => (key ? { ...row, id: keyOf(type, { ...row.shown, ...pick(known, scope) }) } : row));

  async function read(api: Api, id: string, list: typeof listOnce): Promise<AnyFound | null> {
    if (route.read !== "list") {
      const request = { method: "GET", path: pathOf(id), headers: route.headers } as const;
      return api.send(request).then((reply) => reply.parse(shape), nullIfGone);
    }
    const isIt = (row: AnyFound) =>
      key ? key.every((name) => scope.includes(name) || agrees(name, row)) : sameId(row.id, id);
    return (await list(api, listRoute()).catch(nullIfGone))?.find(isIt) ?? null;
  }

  function accept(found: AnyFound | null, id: string): AnyFound | null {
    if (!found || isDeleted(type, found)) return null;
    const problem = type.otherType?.(found);
    if (problem) throw new ApiError(problem);
    const isAnother = key
      ? key.some((name) => textIn(found.shown, name) && !agrees(name, found))
      : !sameId(found.id, id);
    // A type's own `find` knows which other names an object answers to.
    if (isAnother && !type.find)
      throw new ApiError(`Asked for ${id}, the platform answered with another ${type.noun}.`);
    return key ? { ...found, id } : found;
  }

  async function find(api: Api, id: string, list: typeof listOnce = listAll): Promise<AnyFound | null> {
    const usual = () => read(api, id, list);
    const parse = (json: unknown) => parsePart(shape, json);
    return accept(
      await (type.find ? type.find({ api, id, known, refreshing: list !== listAll, read: usual, parse }) : usual()),
      id,
    );
  }

  const canList = route.list !== undefined && scope.every((name) => textIn(known, name));
  const name = `${type.noun} ${listPath(type)} ${scope.map((one) => idKey(textIn(known, one) ?? "")).join(" ")}`;

  async function findInSharedList(api: Api, id: string): Promise<AnyFound | null> {
    if (!canList || route.list?.partial) return null;
    const parents = route.list?.inParents;
    if (parents) {
      const parentId = textIn(known, scope[0] ?? "") ?? "";
      return find(api, id, (_, children) => rowsInParentsList(api, parents, parentId, children));
    }
    if (key || route.read) return null;
    return accept((await rowOfSharedList(api, name, listRoute(), id, scope.length > 0)) ?? null, id);
  }

  return {
    name,
    canList,
    pathOf,
    listRoute,
    own,
    find: (api, id) => find(api, id),
    list: async (api, like) => own(await listAll(api, listRoute(like))),
    listOnce: async (api, like) => own(await listOnce(api, listRoute(like))),
    async refresh(api, id) {
      // Absence from a shared list proves nothing, so a miss is settled by a direct read.
      return (await findInSharedList(api, id)) ?? find(api, id, listOnce);
    },
  };
}

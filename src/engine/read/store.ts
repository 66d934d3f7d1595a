import type { Api } from "../../api/api";
import { ApiError, nullIfGone } from "../../api/api-error";
import { path } from "../../api/endpoint";
import { idKey, sameId } from "../../api/ids";
import { type ListRoute, listAll, listOnce } from "../../api/paging";
import { parsePart } from "../../api/shapes";
import type { Values } from "../../framework";
import { fillPath, namesIn, pick, textIn } from "../codec/fields";
import { type AnyObject, keyOf, type ObjectType } from "../declare/object-type";
import { generationOf, judgeRow, madeBeforeOurs, showsValue } from "./judge";
import { type ParentList, parentList } from "./parent-list";
import { rowOfSharedList, rowsInParentsList } from "./shared-refresh";

/** The objects of one type under one parent, and the ways to read them. */
export interface Store {
  /** The same for all stores that list the same objects. */
  readonly name: string;
  readonly canList: boolean;
  pathOf(id: string): string;
  /** One read. Null is the service's own word that there is no such object. */
  find(api: Api, id: string): Promise<AnyObject | null>;
  /** Like `find`, but it may be served from a list that many refreshes share. */
  refresh(api: Api, id: string): Promise<AnyObject | null>;
  /** The server is asked to filter by those of `like` that it can, and may not. */
  list(api: Api, like?: Partial<Values>): Promise<readonly AnyObject[]>;
  /** Like `list`, but fetched once until the next write. */
  listOnce(api: Api, like?: Partial<Values>): Promise<readonly AnyObject[]>;
  /** For reading page by page. Each page must go through `present`. */
  listRoute(like?: Partial<Values>): ListRoute<AnyObject>;
  /** Null if the row is gone. Throws if it is another object than the one that was asked for. */
  accept(row: AnyObject | null | undefined, id: string): AnyObject | null;
  /** The row that has this ID or key. */
  rowIn(rows: readonly AnyObject[], id: string): AnyObject | null;
  /** For objects that can only be read from the list: the fetches that this run's writes share. */
  parentList(api: Api): ParentList;
  /** The rows that are live objects of this store. */
  present(rows: readonly AnyObject[]): readonly AnyObject[];
}

export const listPath = ({ list, key, createPath, path }: ObjectType) => list?.path ?? (key && createPath) ?? path;

/** The attributes that must be known to list a type's objects. */
export const listScope = (type: ObjectType): string[] => namesIn(listPath(type));

/** `known` has the parents, and the key of a keyed object. */
export function openStore(type: ObjectType, known: Partial<Values>): Store {
  const { list, key, shape } = type;
  const scope = listScope(type);

  function pathOf(id: string): string {
    // A gateway that decodes the path before it routes would take such an ID to another object.
    if (!key && id.includes("/")) throw new ApiError(`${JSON.stringify(id)} is not an ID: it has a slash in it.`);
    return fillPath(type.path, known) + (key ? "" : path`/${id}`);
  }

  const isShownIn = ({ shown }: AnyObject, name: string) =>
    scope.includes(name) || !(name in shown) || shown[name] !== undefined;
  const looksLikeRow = (row: AnyObject) =>
    Object.entries(type.attributes).every(([name, { mode }]) => mode !== "required" || isShownIn(row, name));

  function listRoute(like: Partial<Values> = {}): ListRoute<AnyObject> {
    const [path = "", search] = fillPath(listPath(type), known).split("?");
    const query = Object.fromEntries(new URLSearchParams(search));
    for (const [name, parameter] of Object.entries(list?.filters ?? {})) {
      const value = textIn(like, name);
      if (parameter && value) query[parameter] = value;
    }
    return { path, query, key: list?.key, paging: list?.paging, item: shape, looksLikeRow };
  }

  const present = (rows: readonly AnyObject[]) =>
    rows
      .filter((row) => judgeRow(type, row, pick(known, scope)) === "present")
      .map((row) => (key ? { ...row, id: keyOf(type, { ...row.shown, ...pick(known, scope) }) } : row))
      .filter((row) => !(sameId(row.id, keyOf(type, known)) && generationOf(type, row, known) === "later"));

  function accept(row: AnyObject | null | undefined, id: string): AnyObject | null {
    const verdict = row ? judgeRow(type, row, key ? pick(known, key) : { ...pick(known, scope), id }) : "gone";
    if (verdict instanceof ApiError) throw verdict;
    if (!row || verdict === "gone") return null;
    const generation = generationOf(type, row, known);
    if (generation === "earlier") throw madeBeforeOurs(type, row);
    return generation === "later" ? null : key ? { ...row, id } : row;
  }

  const canList = list !== undefined && scope.every((name) => textIn(known, name));
  const name = `${type.noun} ${listPath(type)} ${scope.map((one) => idKey(textIn(known, one) ?? "")).join(" ")}`;
  const ownList = (api: Api) => parentList(api, name, listRoute);

  function rowIn(rows: readonly AnyObject[], id: string): AnyObject | null {
    const isIt = (row: AnyObject) =>
      key ? key.every((name) => scope.includes(name) || showsValue(type, row, name, known)) : sameId(row.id, id);
    const row = rows.find(isIt) ?? null;
    const unnamed = row
      ? undefined
      : key?.find((name) => !scope.includes(name) && rows.some((one) => !one.shown[name]));
    if (!unnamed) return row;
    throw new ApiError(`The platform's list has a row without its ${unnamed}, so it does not show what exists.`);
  }

  /** `refreshList` is how a refresh gets the parent's list. Any other read needs a fetch that begins now. */
  async function find(api: Api, id: string, refreshList?: typeof listOnce): Promise<AnyObject | null> {
    async function read() {
      if (list?.use !== "read") return api.get(pathOf(id), shape).catch(nullIfGone);
      return rowIn((await (refreshList?.(api, listRoute()) ?? ownList(api).read(api)).catch(nullIfGone)) ?? [], id);
    }
    const parse = (json: unknown) => parsePart(shape, json);
    const finding = { api, id, known, refreshing: refreshList !== undefined, read, parse };
    return accept(await (type.find?.(finding) ?? read()), id);
  }

  async function findInSharedList(api: Api, id: string): Promise<AnyObject | null> {
    if (!canList || list.use === "search") return null;
    const [, parents, parent = ""] = /^(.*)\/\{(\w+)\}$/.exec(listPath(type)) ?? [];
    if (parents) return find(api, id, (_, rows) => rowsInParentsList(api, parents, textIn(known, parent) ?? "", rows));
    return key || list.use ? null : accept(await rowOfSharedList(api, name, listRoute(), id, scope.length > 0), id);
  }

  return {
    ...{ name, canList, pathOf, listRoute, present, accept, rowIn, parentList: ownList },
    find: (api, id) => find(api, id),
    list: async (api, like) => present(await listAll(api, listRoute(like))),
    listOnce: async (api, like) => present(await listOnce(api, listRoute(like))),
    // A shared list may be cut short, so an object that it lacks is read directly.
    refresh: async (api, id) => (await findInSharedList(api, id)) ?? find(api, id, listOnce),
  };
}

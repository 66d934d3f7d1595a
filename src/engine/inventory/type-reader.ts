// Reads the objects of one type, each as an import would.

import { type Api, bindApi, type Connection, readTwice } from "../../api/api";
import { ApiError, isGone } from "../../api/api-error";
import { pages } from "../../api/paging";
import { type Log, openPrivateState, type Values } from "../../framework";
import { withDefaults } from "../../framework/defaults";
import { reconcile } from "../../framework/reconcile";
import { messageOf } from "../../runtime/errors";
import { pick, textIn } from "../codec/fields";
import { type AnyObject, idOf } from "../declare/object-type";
import type { PlatformProvider } from "../provider/platform";
import { findConfirmed } from "../read/absence";
import { importedState, meansEmptyList, needsOwnRead } from "../read/describe";
import { openStore } from "../read/store";
import { withRetries } from "../write/retries";
import type { ImportableType, TenantObject } from "./objects";
import { keepingReplies } from "./replies";

export interface Session {
  readonly api: Api;
  readonly provider: PlatformProvider;
  readonly log: Log;
}

export interface Place {
  readonly known: Partial<Values>;
  readonly parent?: TenantObject;
}

const NO_WAIT = { ms: 0, label: "" };

/** Neither of its functions throws. What they cannot read goes to `onGap`. */
export function typeReader(importable: ImportableType, session: Session, onGap: (message: string) => void) {
  const { name: typeName, resource } = importable;
  const { type, replyOf } = keepingReplies(importable.declaration);
  const api = withRetries(session.api, type, {}, () => NO_WAIT);

  function noteGap(error: unknown): [] {
    onGap(messageOf(error));
    return [];
  }

  async function describe(found: AnyObject, { known, parent }: Place): Promise<TenantObject[]> {
    if (type.tags && !found.tags) throw new ApiError(`The tags of ${found.name ?? found.id} cannot be read just now.`);
    const warnings: string[] = [];
    const privateState = openPrivateState();
    const warn = (summary: string) => void warnings.push(summary);
    const observed = await failingOnAnyRefusal(api, (strict) =>
      importedState(type, found, known, { ...session, api: strict, signal: api.signal, typeName, privateState, warn }),
    );
    const blank = withDefaults(resource.attributes, {});
    const state: Values = Object.fromEntries(
      Object.entries(resource.attributes).map(([name, attribute]) => [
        name,
        reconcile(attribute, observed[name] ?? null, blank[name] ?? null),
      ]),
    );
    const importId = type.identity.map((name) => textIn(state, name)).join("/");
    const { name, status, createdAt } = found;
    const reply = replyOf(found);
    return [{ type: importable, importId, name, status, createdAt, parent, state, privateState, reply, warnings }];
  }

  /** The one object that `known` names, if it exists. */
  async function readOne(place: Place): Promise<TenantObject[]> {
    const [store, id] = [openStore(type, place.known), idOf(type, place.known)];
    const found = await (type.list ? findConfirmed(type, store, id, api) : readTwice(() => store.find(api, id)));
    return found ? describe(found, place) : [];
  }

  /** A list that is cut short still gives the rows that it has. */
  async function rowsAt({ known }: Place): Promise<AnyObject[]> {
    const store = openStore(type, known);
    const rows = new Map<string, AnyObject>();
    async function list() {
      for await (const { items } of pages(api, store.listRoute())) {
        for (const row of store.present(items)) rows.set(row.id, row);
      }
    }
    // A 404 may come from a replica that lags, so the list is read again.
    await list()
      .catch((error: unknown) => (isGone(error) ? list() : Promise.reject(error)))
      .catch((error: unknown) => meansEmptyList(type, error) || noteGap(error));
    return [...rows.values()];
  }

  async function readAll(place: Place): Promise<TenantObject[]> {
    const objects = (await rowsAt(place)).map((row) => {
      const own = type.key ? pick(row.shown, type.key) : { id: row.id };
      const located = { ...place, known: { ...own, ...place.known } };
      return (needsOwnRead(type) ? readOne(located) : describe(row, located)).catch(noteGap);
    });
    return (await Promise.all(objects)).flat();
  }

  return { readOne: (place: Place) => readOne(place).catch(noteGap), readAll };
}

/** A refresh only warns if one of its further requests fails. Here that would leave arguments out. */
async function failingOnAnyRefusal<T>(api: Api, work: (api: Api) => Promise<T>): Promise<T> {
  const failures: unknown[] = [];
  const send: Connection["send"] = (request, scope) =>
    api.connection.send(request, scope).catch((error: unknown) => {
      if (!isGone(error)) failures.push(error);
      throw error;
    });
  const result = await work(bindApi({ ...api.connection, send }, { signal: api.signal, secrets: api.secrets }));
  if (failures.length > 0) throw failures[0];
  return result;
}

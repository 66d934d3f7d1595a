import type * as v from "valibot";
import { type Call, type Handler, show } from "../http/call";
import { list } from "../http/list";
import { write } from "../http/write";
import type { Stored } from "../platform/record";
import { orRefusal, parse, Refusal, raise } from "../platform/refusal";
import type { Definition, List, Update } from "./definition";
import { findTarget, keyIn, parentIn } from "./locate";
import type { Store } from "./store";
import { createWork, deleteWork, updateWork } from "./writes";

export const objectPath = (store: Store<Stored>, path: string) => (store.key === "singleton" ? path : `${path}/:key`);

/** The body of a create. A PUT gives the name in its path. */
export function createBody(
  store: Store<Stored>,
  method: string | undefined,
  call: Pick<Call, "tenant" | "params" | "body">,
) {
  return method === "PUT" && store.key === "name" ? { ...Object(call.body), name: keyIn(store, call) } : call.body;
}

/** A kind's routes in the API, as pairs of "METHOD /path" and handler. */
export function apiRoutes<T extends Stored, CreateInput extends object, UpdateInput extends object, Seed, Patch>(
  store: Store<T>,
  definition: Definition<T, CreateInput, UpdateInput, Seed, Patch>,
): [string, Handler][] {
  const { path, wire, mode, tagRules, create, get = {}, update, delete: remove } = definition;
  const find = definition.find ?? ((call: Call) => findTarget(store, call));
  const missing = (call: Call) => raise(store.missing(keyIn(store, call)));

  function read<Input>(schema: v.GenericSchema<unknown, Input>, body: unknown): Input {
    const input = orRefusal(() => parse(schema, body));
    return input instanceof Refusal ? raise(definition.badBody?.(input.message) ?? input) : input;
  }

  function answerCreate(call: Call) {
    const parent = parentIn(store, call);
    const input = read(create.body, createBody(store, create.method, call));
    const work = createWork(store, definition, input, { tenant: call.tenant, parent, call });
    return write(call, work, { mode, wire, ...create });
  }

  function answerUpdate(call: Call, update: Update<T, UpdateInput>, record: T) {
    const work = updateWork(store, { update, tagRules }, record, read(update.body, call.body), call);
    return write(call, work, { mode, wire, ...update });
  }

  function answerList(call: Call, options: List<T>) {
    let rows = options.rows?.(call) ?? store.rows(call.tenant, parentIn(store, call));
    rows = rows.filter((record) => !store.options.isHidden?.(record));
    for (const [parameter, matches] of Object.entries(options.filters ?? {})) {
      const wanted = call.query[parameter];
      if (wanted) rows = rows.filter((record) => matches(record, wanted));
    }
    return list(call, rows, options.wire ?? wire, options);
  }

  const routes: [string, Handler][] = [];
  function serve(route: string, handle: Handler): void {
    routes.push([
      route,
      (call) => {
        definition.guard?.(call);
        return handle(call);
      },
    ]);
  }

  function serveObject(
    method: string,
    handle: (call: Call, record: T) => ReturnType<Handler>,
    absent: Handler = missing,
  ) {
    serve(`${method} ${objectPath(store, path)}`, (call) => {
      const record = find(call);
      return record ? handle(call, record) : absent(call);
    });
  }

  const putCreates = create.method === "PUT" && !create.seedOnly;
  const putDoesBoth = putCreates && update?.method === "PUT";
  if (!create.seedOnly && !putDoesBoth)
    serve(putCreates ? `PUT ${objectPath(store, path)}` : `POST ${path}`, answerCreate);
  if (update) {
    serveObject(
      update.method,
      (call, record) => answerUpdate(call, update, record),
      putDoesBoth ? answerCreate : missing,
    );
  }
  if (get) serveObject("GET", (call, record) => show(call, record, get.wire ?? wire), get.absent);
  if (remove) {
    const options = { mode, ...remove, wire: remove.reply && wire };
    serveObject(
      "DELETE",
      (call, record) => write(call, deleteWork(store, remove, record, call), options),
      remove.absent,
    );
  }
  const listing = definition.list;
  if (listing) serve(`GET ${path}`, (call) => answerList(call, listing));
  for (const [route, handle] of Object.entries(definition.routes ?? {})) serve(route, handle);
  return routes;
}

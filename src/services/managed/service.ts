// Databases, caches, brokers and web servers: the platform runs an instance of some software in one of your subnets.

import * as v from "valibot";
import type { Api, Request } from "../../api/api";
import { path } from "../../api/endpoint";
import { textOrNull } from "../../api/shapes";
import {
  type ApiObject,
  allTimeouts,
  type Checked,
  type EntityDeclaration,
  entity,
  type Name,
  type ObjectHandle,
  type Part,
  type RetryRule,
  type Schema,
  type Stored,
  strictTags,
  type Update,
  withArticle,
} from "../../engine";

const Common = v.object({ type: textOrNull, engine: textOrNull, requireTls: v.nullish(v.boolean()) });
/** What is read of every instance, beside its attributes. */
export type Common = v.InferOutput<typeof Common>;

const FAILED = ["error", "failed"];

export interface ManagedServiceDeclaration<S, P> extends Omit<EntityDeclaration<S, Common, P>, "extra"> {
  /** What the API calls this one, such as `postgresql`. Several types share one path. */
  readonly software: string;
  /** The resource type for each other software at that path, such as `{ mysql: "frostmoln_mysql_instance" }`. */
  readonly siblings?: { readonly [software: string]: string };
}

/**
 * An entity that is `running` when it is ready, and that shares its collection with others. Declare its attributes
 * with `managedAttributes`, and its `update` with `resize` and `changeSettings`.
 */
export function managedService<S extends Schema, P extends string = never>(
  declaration: ManagedServiceDeclaration<NoInfer<S>, P> & Checked<S, P>,
) {
  const { software, siblings = {}, noun, create, observe } = declaration;
  return entity<S, Common, P>({
    list: { key: "instances", paging: "offset", use: "search" },
    protection: "data",
    tags: strictTags,
    timeouts: allTimeouts("30m"),
    statuses: { ready: ["running"], failed: FAILED, deleted: ["deleted"] },
    ...declaration,
    extra: Common,
    retries: [
      whileBusy<S>("PUT", (known) => declaration.path + path`/${String(Reflect.get(known, "id"))}`),
      ...(declaration.retries ?? []),
    ],
    judge({ id, extra: { type, engine } }) {
      const actual = type ?? engine ?? software;
      const cure = Object.hasOwn(siblings, actual) ? ` Use ${siblings[actual]} for it.` : "";
      const otherType = `${id} runs ${actual}, so it is not ${withArticle(noun).replace(/^A/, "a")}.${cure}`;
      return actual !== software && { otherType };
    },
    // A row that does not say what it runs could be any type's.
    matches: (found, wanted, isFinished) =>
      (found.extra.type ?? found.extra.engine) !== null && (declaration.matches?.(found, wanted, isFinished) ?? true),
    async create(input, creating) {
      const request = { ...creating.request, body: { type: software, ...creating.request.body } };
      const creation = create ? await create(input, { ...creating, request }) : {};
      return creation && { ...request, ...creation };
    },
    observe(found, prior, reading) {
      if (FAILED.includes(found.status ?? "")) {
        reading.warn(
          `The ${noun} ${JSON.stringify(found.name ?? found.id)} has the status ${found.status}`,
          "It is kept as it is, since it may still hold data. Ask Frostmoln's support, or apply with -replace to start afresh.",
        );
      }
      const own = observe?.(found, prior, reading) ?? {};
      if (Reflect.get(prior, "require_tls") !== true || found.extra.requireTls != null) return own;
      reading.warn(
        `The platform no longer shows require_tls of the ${noun} ${JSON.stringify(found.name ?? found.id)}`,
        "Reading that as false would plan a replacement, and lose data, so it stays true. Check that the instance refuses connections without TLS.",
      );
      return { ...own, require_tls: true };
    },
  });
}

/** Null if nothing is there. */
export const statusAt = async (api: Api, at: string) =>
  (await api.find(at, v.object({ status: textOrNull })))?.status ?? null;

/** The status of an instance that will be `running` again by itself. */
const isPassing = (status: string | null) => ![...FAILED, "running", "stopped", "deleting", null].includes(status);

/** Retries a write that is refused because the instance at this path is busy. `conflict` has lasting causes too. */
export const whileBusy = <S>(method: Request["method"], instancePath: (known: Stored<S>) => string): RetryRule<S> => ({
  method,
  status: 409,
  code: "conflict",
  async when(error, known, api) {
    if (error.facts.details?.reason !== undefined) return false;
    if (/backup is (in progress|running)/.test(error.message)) return true;
    const status = await statusAt(api, instancePath(known)).catch(() => null);
    // It may have come back since the refusal.
    return isPassing(status) || (status === "running" && /not running|must be running/.test(error.message));
  },
});

/** The status goes back to `running` whether or not the resize worked. */
export async function sendResize<S, X>(instance: ObjectHandle<S, X>, body: object, hasNewSize: Test<S, X>) {
  await instance.change({
    what: "the resize",
    send: { method: "POST", path: `${instance.path}/resize`, body },
    hasBegun: ({ status }) => status === "resizing",
    isDone: (found) => found.status === "running" && hasNewSize(found),
    failure: ({ status }) =>
      !isPassing(status) &&
      `The resize ended, and the instance is ${status === "running" ? "as it was" : status}. Apply again, or ask Frostmoln's support.`,
  });
}

type Test<S, X> = (found: ApiObject<S, X>) => boolean;

/** A step that resizes, if this attribute changed. `more` goes with the request. */
export const resize = <S, X>(update: Update<S, X>, name: Name<S>, more: object = {}): Promise<void> =>
  update.step([name], (body) =>
    sendResize(
      update,
      { ...body, ...more },
      ({ shown }) => Reflect.get(shown, name) === Reflect.get(update.input, name),
    ),
  );

export async function sendSettings<S, X>(instance: ObjectHandle<S, X>, body: object): Promise<void> {
  await instance.write({ method: "PUT", body });
  // One that was stopped stays so.
  const { status } = await instance.waitFor("the change to be made", (found) => !isPassing(found.status));
  if (status !== "running" && status !== "stopped") await instance.awaitReady();
}

/** Writes the tags, which must go alone and restart nothing, and then these settings. `more` goes with any change. */
export async function changeSettings<S, X>(
  update: Update<S, X>,
  names: readonly Part<S>[],
  more: object = {},
): Promise<void> {
  await update.send(["tags"]);
  await update.step(names, (body) => sendSettings(update, { ...more, ...body }));
}

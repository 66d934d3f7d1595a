// Databases, caches, brokers and web servers: the platform runs an instance of some software in one of your subnets.
import * as v from "valibot";
import type { Request } from "../api/api";
import { ApiError, factsOf } from "../api/api-error";
import { path } from "../api/endpoint";
import { briefly } from "../api/poll";
import { textOrNull } from "../api/shapes";
import type { Schema, Stored } from "../framework";
import type { EntityDeclaration, Found, Part, RetryableRefusal, Target, Update } from "./declaration";
import { withArticle } from "./explain";
import { entity } from "./object-resource";
import { strictTags } from "./tag-families";
import { allTimeouts } from "./timeouts";

const Common = v.object({ type: textOrNull, engine: textOrNull, requireTls: v.nullish(v.boolean()) });
/** What is read of every instance, beside its attributes. */
export type Common = v.InferOutput<typeof Common>;

const FAILED = ["error", "failed"];

export interface ManagedServiceDeclaration<S, X> extends Omit<EntityDeclaration<S, X & Common>, "route" | "extra"> {
  /** Such as `/databases`. Several types share one. */
  readonly collection: string;
  /** What the API calls this one, such as `postgresql`. */
  readonly software: string;
  /** The resource type for each other software in the collection, such as `{ mysql: "frostmoln_mysql_instance" }`. */
  readonly siblings?: { readonly [software: string]: string };
  /** Differences from the usual route. */
  readonly route?: Partial<EntityDeclaration<S, X>["route"]>;
  readonly extra?: v.GenericSchema<unknown, X>;
  /** What goes with it in a replacement. */
  readonly loses: NonNullable<EntityDeclaration<S, X>["loses"]>;
}

/**
 * An entity that is `running` when it is ready, and that shares its collection with others. Declare its attributes
 * with those of managed-attributes.ts, and its `update` with `resize` and `changeSettings`.
 */
export function managedService<S extends Schema, X extends object = object>(
  declaration: ManagedServiceDeclaration<S, X>,
) {
  const { collection, software, siblings = {}, noun, create, observe } = declaration;
  // Without `extra` in the declaration, X is an object with no fields.
  const extra = v.intersect([declaration.extra ?? v.object({}), Common]) as v.GenericSchema<unknown, X & Common>;
  return entity<S, X & Common>({
    tags: strictTags,
    timeouts: allTimeouts("30m"),
    statuses: { ready: ["running"], failed: FAILED, deleted: ["deleted"] },
    ...declaration,
    route: {
      path: collection,
      list: { key: "instances", paging: "offset", partial: true },
      update: "PUT",
      ...declaration.route,
    },
    extra,
    retryable: [
      whileBusy<S>("PUT", (known) => collection + path`/${String(Reflect.get(known, "id"))}`),
      ...(declaration.retryable ?? []),
    ],
    otherType({ id, extra: { type, engine } }) {
      const actual = type ?? engine;
      if (actual === null || actual === software) return undefined;
      const cure = Object.hasOwn(siblings, actual) ? ` Use ${siblings[actual]} for it.` : "";
      return `${id} runs ${actual}, so it is not ${withArticle(noun).replace(/^A/, "a")}.${cure}`;
    },
    // A row that does not say what it runs could be any type's.
    matches: (found, wanted) =>
      (found.extra.type ?? found.extra.engine) !== null && declaration.matches?.(found, wanted) !== false,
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

/** The status of an instance that will be `running` again by itself. */
const isPassing = (status: string | null) => ![...FAILED, "running", "stopped", "deleting", null].includes(status);

/** Retries a write that is refused because the instance at this path is busy. `conflict` has lasting causes too. */
export const whileBusy = <S>(
  method: Request["method"],
  instancePath: (known: Stored<S>) => string,
): RetryableRefusal<S> => ({
  method,
  status: 409,
  code: "conflict",
  async when(error, known, api) {
    if (error.facts.details?.reason !== undefined) return false;
    if (/backup is (in progress|running)/.test(error.message)) return true;
    const instance = await api.find(instancePath(known), v.object({ status: textOrNull })).catch(() => null);
    const status = instance?.status ?? null;
    // It may have come back since the refusal.
    return isPassing(status) || (status === "running" && /not running|must be running/.test(error.message));
  },
});

/** Sends a resize once, and waits. The status goes back to `running` whether or not it worked. */
export async function sendResize<S, X>(
  target: Target<S, X>,
  body: object,
  isDone: (found: Found<S, X>) => boolean,
): Promise<void> {
  const soon = (test: (found: Found<S, X>) => boolean) =>
    target.waitFor("the resize to show", test, briefly(target.limit()));
  const hasBegun = (found: Found<S, X>) => isDone(found) || found.status === "resizing";
  try {
    await target.write({ method: "POST", path: `${target.path}/resize`, body });
  } catch (error) {
    const { outcomeUnknown, timedOut } = factsOf(error);
    if (!outcomeUnknown || !(await soon(timedOut ? isDone : hasBegun).catch(() => false))) throw error;
  }
  await soon(hasBegun);
  if (isDone(await target.awaitReady())) return;
  throw new ApiError("The resize ended, and the instance is as it was. Apply again, or ask Frostmoln's support.");
}

/** A step that resizes, if any of these attributes changed. */
export const resize = <S, X>(
  update: Update<S, X>,
  names: readonly Part<S>[],
  isDone: (found: Found<S, X>) => boolean,
): Promise<void> => update.step(names, (body) => sendResize(update, body, isDone));

export async function sendSettings<S, X>(target: Target<S, X>, body: object): Promise<void> {
  await target.write({ method: "PUT", path: target.path, body });
  await target.awaitReady();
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

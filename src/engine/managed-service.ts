// Databases, caches, brokers and web servers: the platform runs an instance of some software in one of your subnets.
import * as v from "valibot";
import { textOrNull } from "../api/shapes";
import type { Schema } from "../framework";
import type { EntityDeclaration, Found, Part, Update } from "./declaration";
import { withArticle } from "./explain";
import { entity } from "./object-resource";
import { strictTags } from "./tag-families";
import { allTimeouts } from "./timeouts";

const SoftwareType = v.object({ type: textOrNull, engine: textOrNull });
type SoftwareType = v.InferOutput<typeof SoftwareType>;

const FAILED = ["error", "failed"];

export interface ManagedServiceDeclaration<S, X>
  extends Omit<EntityDeclaration<S, X & SoftwareType>, "route" | "extra"> {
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
  const extra = v.intersect([declaration.extra ?? v.object({}), SoftwareType]) as v.GenericSchema<
    unknown,
    X & SoftwareType
  >;
  return entity<S, X & SoftwareType>({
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
      return observe?.(found, prior, reading) ?? {};
    },
  });
}

/** A step that resizes. Only the operation says whether that worked, since the status goes back to `running` either way. */
export function resize<S, X>(
  update: Update<S, X>,
  names: readonly Part<S>[],
  isDone: (found: Found<S, X>) => boolean,
): Promise<void> {
  return update.step(names, async (body) => {
    await update.write(
      { method: "POST", path: `${update.path}/resize`, body },
      (found) => isDone(found) && found.status !== "resizing",
    );
    await update.awaitReady();
  });
}

/** Writes the tags, which must go alone and restart nothing, and then these settings. */
export async function changeSettings<S, X>(update: Update<S, X>, names: readonly Part<S>[]): Promise<void> {
  await update.send(["tags"]);
  await update.step(names, async (body) => {
    await update.write({ method: "PUT", path: update.path, body });
    await update.awaitReady();
  });
}

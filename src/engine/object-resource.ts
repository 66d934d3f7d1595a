import {
  type AnyResource,
  type Resource,
  type ResourceContext,
  resource,
  type Schema,
  type Stored,
} from "../framework";
import { adoptConfirmed } from "./confirmed";
import { createObject } from "./create";
import { deleteObject } from "./delete";
import { explain } from "./explain";
import { listing } from "./listing";
import type { AnyObjectType, ApiObject, ObjectType, Shared, Writing } from "./object-type";
import type { PlatformProvider } from "./platform";
import { refreshObject } from "./refresh";
import { planTags, tagAttributes } from "./tags";
import { limitFor, timeoutsBlock, type Verb } from "./timeouts";
import { updateObject } from "./update";

/** The newest version of the vendor's provider for all but one type. It is never raised here. */
const VENDOR_SCHEMA_VERSION = 1;
/** A synchronous write that had any effect shows it within moments. */
const SYNCHRONOUS_LIMIT = "3s";

export function objectResource<S extends Schema & Pick<Shared, "id">, W extends ApiObject>(
  declaration: ObjectType<S, W>,
): AnyResource<PlatformProvider> {
  const attributes = {
    ...declaration.attributes,
    ...(declaration.tags && tagAttributes(declaration.tags)),
    ...(declaration.timeouts && { timeouts: timeoutsBlock(declaration.timeouts) }),
  };
  // The shared code names only the shared attributes, and hands the others back to the declaration untouched.
  return resource(sharedBehaviour({ identity: ["id"], ...declaration, attributes } as unknown as AnyObjectType));
}

function sharedBehaviour(type: AnyObjectType): Resource<Shared, PlatformProvider> {
  /** Gives a handler the API, and words whatever it throws. */
  async function withApi<C extends ResourceContext<Shared, PlatformProvider>, T>(
    verb: Verb | "read",
    known: Stored<Shared>,
    context: C,
    handle: (context: C & Writing<Shared>) => Promise<T>,
  ): Promise<T> {
    const api = await context.provider.platform.api(context, secretsIn(type.attributes, known));
    const waitsOn = verb === "read" ? "update" : verb;
    const limit = (fallback = type.timeouts?.[waitsOn] ?? SYNCHRONOUS_LIMIT) =>
      limitFor(`timeouts.${waitsOn}`, known.timeouts?.[waitsOn], fallback);
    return handle({ importing: false, ...context, api, limit }).catch((error: unknown) => {
      throw explain(error, verb, type, known);
    });
  }

  return {
    ...type,
    version: type.version ?? VENDOR_SCHEMA_VERSION,
    list: listing(type),
    upgrade(stored, version) {
      const upgraded = type.upgrade?.(stored, version) ?? stored;
      return { ...upgraded, tags_all: upgraded.tags_all ?? upgraded.tags ?? {} };
    },
    plan(draft, context) {
      if (type.tags) planTags(draft, context.provider.platform.defaultTags, context.privateState);
      adoptConfirmed(draft, context);
      return type.plan?.(draft, context);
    },
    create(input, context) {
      const wanted = { ...input, id: null, tags_all: null };
      return withApi("create", wanted, context, (creating) => createObject(type, wanted, creating));
    },
    async read(prior, context) {
      const unknown = context.provider.platform.unknownSettings;
      if (unknown.length === 0 || context.importing) {
        return withApi("read", prior, context, (reading) => refreshObject(type, prior, reading));
      }
      context.warn(
        "Not refreshed: the provider's settings are not known yet",
        `${unknown.join(" and ")} will only be known during apply, so this plan works from the stored state.`,
      );
      return prior;
    },
    update:
      type.update &&
      ((change, context) =>
        withApi("update", { ...change.prior, ...change.input, id: change.prior.id }, context, (updating) =>
          updateObject(type, change, updating),
        )),
    delete: (prior, context) => withApi("delete", prior, context, (deleting) => deleteObject(type, prior, deleting)),
  };
}

const secretsIn = (schema: Schema, values: object): string[] =>
  Object.entries(values).flatMap(([name, value]) =>
    schema[name]?.sensitive && typeof value === "string" ? [value] : [],
  );

import type { Api } from "../api/api";
import { ApiError } from "../api/api-error";
import {
  type AnyResource,
  isMap,
  type ResourceContext,
  resource,
  type Schema,
  type Stored,
  type Values,
} from "../framework";
import { ownerOf } from "../framework/attributes";
import { confirmAbsence, DISPUTED } from "./absence";
import { adoptConfirmed } from "./confirmed";
import { createObject } from "./create";
import type { EntityDeclaration, Found, KeyedDeclaration, Writing } from "./declaration";
import { deleteObject } from "./delete";
import { explain } from "./explain";
import { textIn, withoutUndefined } from "./fields";
import { warnOf, warnOfRefusals } from "./guards";
import { listing } from "./listing";
import { withLock } from "./locks";
import { type AnyDeclaration, keyOf, type ObjectType, objectType } from "./object-type";
import type { PlatformProvider } from "./platform";
import { refreshObject } from "./refresh";
import { withRefusalRules } from "./refusals";
import { checkCreate, existingSizes, warnOfLoss } from "./replacement";
import { openStore } from "./store";
import { planTags, tagAttributes } from "./tags";
import { timeoutsBlock, type Verb, waitLimit } from "./timeouts";
import { updateObject } from "./update";
import { checkWriteOnlyTwins } from "./write-only";

/** A resource, and the ways for other types to read its objects. `known` has the ID or the key, and any parents. */
export interface ObjectResource<S, X> extends AnyResource<PlatformProvider> {
  readonly type: ObjectType;
  /** The attributes as they were declared. */
  readonly declared: S;
  /** Null once two sources agree that it is gone. */
  find(api: Api, known: Partial<Stored<S>>): Promise<Found<S, X> | null>;
  /** Throws if it is gone. */
  get(api: Api, known: Partial<Stored<S>>): Promise<Found<S, X>>;
  findAll(api: Api, known?: Partial<Stored<S>>): Promise<readonly Found<S, X>[]>;
  pathOf(known: Partial<Stored<S>>): string;
}

/** A type whose objects get their IDs from the platform. */
export const entity = <S extends Schema, X = undefined>(declaration: EntityDeclaration<S, X>) =>
  objectResource<S, X>(declaration);

/** A type whose objects are named by their arguments, or of which a parent or the tenant has just one. */
export function keyed<S extends Schema, X = undefined>(declaration: KeyedDeclaration<S, X>) {
  const { route, createPath } = declaration;
  const putsWhole = createPath === undefined && route.update === undefined;
  return objectResource<S, X>(
    putsWhole ? { ...declaration, route: { ...route, update: "PUT", updatesWhole: true } } : declaration,
  );
}

/** Undefined for a resource that is no API object. */
export const objectTypeOf = (resource: { readonly type?: ObjectType; readonly doc: string }) => resource.type;

function objectResource<S, X>(declaration: EntityDeclaration<S, X>): ObjectResource<S, X> {
  // Both casts are safe because the engine builds every value that it hands over from this same declaration.
  const type = objectType(declaration as unknown as AnyDeclaration);
  const whole = { ...toResource(type), ...readers(type), type, declared: declaration.attributes };
  return whole as unknown as ObjectResource<S, X>;
}

function readers(type: ObjectType) {
  const idOf = (known: Partial<Values>) => (type.key ? keyOf(type, known) : (textIn(known, "id") ?? ""));
  async function find(api: Api, known: Partial<Values>) {
    const [store, id] = [openStore(type, known), idOf(known)];
    const found = (await store.find(api, id)) ?? (await confirmAbsence(type, store, id, api));
    if (found !== DISPUTED) return found;
    throw new ApiError(`The ${type.noun} ${id} is listed, but cannot be read. Try again.`, { retryable: true });
  }
  return {
    find,
    async get(api: Api, known: Partial<Values>) {
      const found = await find(api, known);
      if (!found) throw new ApiError(`There is no ${type.noun} ${idOf(known)}.`);
      return found;
    },
    findAll: (api: Api, known: Partial<Values> = {}) => openStore(type, known).list(api),
    pathOf: (known: Partial<Values>) => openStore(type, known).pathOf(idOf(known)),
  };
}

function toResource(type: ObjectType): AnyResource<PlatformProvider> {
  const attributes = {
    ...type.attributes,
    ...(type.tags && tagAttributes(type.tags)),
    ...(type.timeouts && { timeouts: timeoutsBlock(type.timeouts) }),
  };
  const canUpdate = type.update !== undefined || type.route.update !== undefined;
  const isRefused = (name: string) => type.attributes[name]?.unchangeable !== undefined;
  const unsent = Object.entries(attributes).find(([name, one]) => ownerOf(one) === "reconciled" && !isRefused(name));
  if (unsent && !canUpdate) throw new Error(`${unsent[0]} can change, but the ${type.noun} has no update`);

  /** Gives a handler the API and its limits, holds the parent's lock, and words whatever it throws. */
  async function run<C extends ResourceContext<Schema, PlatformProvider>, T>(
    verb: Verb | "read",
    known: Values,
    context: C,
    handle: (context: C & Writing<Schema>) => Promise<T>,
  ): Promise<T> {
    const limit = (fallback?: string) => waitLimit(type.timeouts, verb === "read" ? "update" : verb, known, fallback);
    const api = withRefusalRules(
      await context.provider.platform.api(context, secretsIn(attributes, known)),
      type,
      known,
      limit,
    );
    const work = () => handle({ importing: false, ...context, api, limit });
    const parent = verb !== "read" && type.lock && textIn(known, type.lock);
    return (parent ? withLock(parent, context, work) : work()).catch((error: unknown) => {
      throw explain(error, verb, type, known);
    });
  }

  return resource<Schema, PlatformProvider>({
    doc: type.doc,
    notes: type.notes,
    attributes,
    version: type.version,
    identity: type.identity.length > 0 ? type.identity : undefined,
    parseImportId: type.parseImportId,
    list: listing(type),
    upgrade(stored, version) {
      const upgraded = type.upgrade?.(stored, version) ?? stored;
      return { ...upgraded, tags_all: upgraded.tags_all ?? upgraded.tags ?? {} };
    },
    validate(config, report) {
      checkWriteOnlyTwins(type.attributes, config, report);
      type.validate?.(config, report);
    },
    async plan(draft, context) {
      if (type.tags) planTags(type.tags, draft, context);
      adoptConfirmed(draft, context);
      await type.plan?.(draft, context);
      warnOfRefusals(type, draft, context);
      warnOfLoss(type, draft, context);
      await checkCreate(type, draft, context);
    },
    planDestroy(prior, context) {
      const objection = type.refuseDelete?.(prior);
      if (objection) warnOf(objection, context.warn);
      return type.planDestroy?.(prior, context);
    },
    create: (input, context) =>
      run("create", input, context, (creating) => createObject(type, input, creating)).then(asValues),
    async read(prior, context) {
      context.privateState.set(existingSizes, undefined);
      const unknown = context.provider.platform.unknownSettings;
      if (unknown.length === 0 || context.importing) {
        return run("read", prior, context, (reading) => refreshObject(type, prior, reading));
      }
      context.warn(
        "Not refreshed: the provider's settings are not known yet",
        `${unknown.join(" and ")} will only be known during apply, so this plan works from the stored state.`,
      );
      return prior;
    },
    update(change, context) {
      context.privateState.set(existingSizes, undefined);
      const known = { ...change.prior, ...change.input, id: textIn(change.prior, "id") };
      return run("update", known, context, (updating) => updateObject(type, change, updating)).then(asValues);
    },
    delete: (prior, context) => run("delete", prior, context, (deleting) => deleteObject(type, prior, deleting)),
  });
}

const asValues = (state: Partial<Values> | null) => state && withoutUndefined(state);

const secretsIn = (schema: Schema, values: Values): string[] =>
  Object.entries(values)
    .filter(([name]) => schema[name]?.sensitive)
    .flatMap(([, value]): unknown[] => (isMap(value) ? [...value.values()] : [value]))
    .filter((value) => typeof value === "string");

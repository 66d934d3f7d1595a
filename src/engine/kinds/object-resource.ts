// What entities, keyed objects and settings share: each stands for one object in the API.

import type { Api } from "../../api/api";
import { ApiError } from "../../api/api-error";
import type { AnyResource, Schema, Stored, Values } from "../../framework";
import type { ApiObject, ObjectHandle, Writing } from "../declare/contexts";
import type { ObjectDeclaration } from "../declare/declaration";
import { type AnyDeclaration, type AnyObject, idOf, type ObjectType, objectType } from "../declare/object-type";
import type { PlatformProvider } from "../provider/platform";
import { findConfirmed } from "../read/absence";
import { findWhere } from "../read/bulk";
import { listing } from "../read/listing";
import { refreshObject } from "../read/refresh";
import { openStore } from "../read/store";
import { awaitStored, type WhatItMade } from "../tracking/pending";
import { createObject, type Make } from "../write/create";
import { deleteObject } from "../write/delete";
import { noLongerExists, openHandle } from "../write/handle";
import { withRetries } from "../write/retries";
import { updateObject } from "../write/update";
import { type Lifecycle, resourceOf } from "./resource";

/** How a kind comes to have its object. */
export interface Kind {
  make: Make;
  whatItMade: WhatItMade;
}

/** A resource, and the ways for other types to use its objects. `known` has the ID or the key, and any parents. */
export interface ObjectResource<S, X> extends AnyResource<PlatformProvider> {
  readonly type: ObjectType;
  /** The attributes as they were declared. */
  readonly declared: S;
  /** Null once two sources agree that it is gone. */
  find(api: Api, known: Partial<Stored<S>>): Promise<ApiObject<S, X> | null>;
  /** Throws if it is gone. */
  get(api: Api, known: Partial<Stored<S>>): Promise<ApiObject<S, X>>;
  findAll(api: Api, known?: Partial<Stored<S>>): Promise<readonly ApiObject<S, X>[]>;
  /** Like a search of `findAll`, but many of them do not each fetch the list. */
  findWhere(
    api: Api,
    known: Partial<Stored<S>>,
    test: (row: ApiObject<S, X>) => boolean,
  ): Promise<ApiObject<S, X> | null>;
  pathOf(known: Partial<Stored<S>>): string;
  /** For writing to one of its objects as part of another resource's work, within that one's limits. */
  open(writing: Writing<Schema>, known: Partial<Stored<S>>): ObjectHandle<S, X>;
}

export function objectResource<S, X>(declaration: ObjectDeclaration<S, X>, kind: Kind): ObjectResource<S, X> {
  // Both casts are safe because the engine builds every value that it hands over from this same declaration.
  const type = objectType(declaration as unknown as AnyDeclaration);
  const whole = { ...resourceOf(type, lifecycleOf(type, kind)), ...accessTo(type), declared: declaration.attributes };
  return whole as unknown as ObjectResource<S, X>;
}

function lifecycleOf(type: ObjectType, { make, whatItMade }: Kind): Lifecycle {
  return {
    list: listing(type),
    parseImportId: (id) => (type.locate && !id.includes("/") ? { id } : undefined),
    create: (input, context) => createObject(type, make, input, context),
    read: (prior, context) => refreshObject(type, whatItMade, prior, context),
    async update(change, context) {
      const id = await awaitStored(type, whatItMade, change.prior, context);
      if (id === null) throw noLongerExists(type);
      return updateObject(type, id, change, context);
    },
    async delete(prior, context) {
      const id = await awaitStored(type, whatItMade, prior, context);
      if (id !== null) await deleteObject(type, id, prior, context);
    },
  };
}

function accessTo(type: ObjectType) {
  const find = (api: Api, known: Values) => findConfirmed(type, openStore(type, known), idOf(type, known), api);
  return {
    type,
    find,
    async get(api: Api, known: Values) {
      const found = await find(api, known);
      if (!found) throw new ApiError(`There is no ${type.noun} ${idOf(type, known)}.`);
      return found;
    },
    findAll: (api: Api, known: Values = {}) => openStore(type, known).list(api),
    findWhere: (api: Api, known: Values, test: (row: AnyObject) => boolean) =>
      findWhere(openStore(type, known), api, test),
    pathOf: (known: Values) => openStore(type, known).pathOf(idOf(type, known)),
    open(writing: Writing<Schema>, known: Values) {
      const api = withRetries(writing.api, type, known, writing.limit);
      return openHandle(type, known, idOf(type, known), { ...writing, api }, true);
    },
  };
}

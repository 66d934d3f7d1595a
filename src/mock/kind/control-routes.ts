import * as v from "valibot";
import type { Spell } from "../platform/ids";
import { newRecord, type Stored } from "../platform/record";
import { invalid, parse, requiredText, wholeNumber } from "../platform/refusal";
import { tagMap } from "../platform/tags";
import type { Tenant } from "../platform/tenant";
import { doAtOnce } from "../platform/work";
import { createBody } from "./api-routes";
import type { Definition, SharedField } from "./definition";
import { byControlId, controlId, parentIn } from "./locate";
import type { Store } from "./store";
import { createWork } from "./writes";

interface Scope {
  tenant: Tenant;
  spell: Spell;
}

/** One kind of object, as seen and changed from outside the API. */
export interface KindControl {
  seedFields: string[];
  patchFields: string[];
  list(scope: Scope): object[];
  get(scope: Scope, id: string): object;
  seed(scope: Scope, body: unknown): object;
  /** Makes what a create request with these path parameters and this body would make. */
  imitate(scope: Scope, params: string[], body: unknown, createdAt?: string): object;
  patch(scope: Scope, id: string, body: unknown): object;
  remove(scope: Scope, id: string): void;
  /** Deletes the object, and makes another with the same key and values. */
  remake(scope: Scope, id: string): object;
}

const createdAt = v.optional(v.string());
const seedOptions = v.looseObject({ count: v.optional(wholeNumber(1, 100_000)), createdAt });
const sharedPatch = v.object({
  name: v.optional(requiredText),
  description: v.optional(v.string()),
  status: v.optional(requiredText),
  tags: v.optional(tagMap),
  addTags: v.optional(tagMap),
  stampedTags: v.optional(tagMap),
  createdAt,
});

const allowing = (fields: string[]) => v.strictObject(v.entriesFromList(fields, v.optional(v.unknown())));

export function kindControl<T extends Stored, CreateInput extends object, UpdateInput, Seed, Patch>(
  store: Store<T>,
  definition: Definition<T, CreateInput, UpdateInput, Seed, Patch>,
): KindControl {
  const { create, control = {} } = definition;
  const { parentField = "parentId" } = control;
  const parents = store.options.parent;
  const usual: SharedField[] = ["description", "status", "createdAt"];
  if (store.key !== "name") usual.push("name");
  if (definition.tagRules) usual.push("tags");
  const patchFields = [
    ...(control.sharedFields ?? usual).flatMap((field) =>
      field === "tags" ? [field, "addTags", "stampedTags"] : field,
    ),
    ...Object.keys(control.patch?.body.entries ?? {}),
  ];
  const parentSchema = v.object(parents ? { [parentField]: requiredText } : {});
  const seedFields = Object.keys({ ...create.body.entries, ...parentSchema.entries, ...control.seed?.body.entries });
  const [seedSchema, patchSchema] = [allowing(seedFields), allowing(patchFields)];

  const view = ({ tenant, spell }: Scope, record: T) => ({
    id: controlId(store, record, spell),
    ...(parents && record.parent && { [parentField]: controlId(parents, record.parent, spell) }),
    ...definition.wire(record, spell, tenant),
    ...control.hidden?.(record, spell, tenant),
    platformMade: record.platformMade || undefined,
  });

  const make = (tenant: Tenant, parent: T["parent"], body: unknown) =>
    doAtOnce(createWork(store, definition, parse(create.body, body), { tenant, parent }));

  function seed(scope: Scope, body: unknown): object {
    const { tenant } = scope;
    const { count, createdAt, ...given } = parse(seedOptions, body);
    const fields = { ...control.seedDefaults, ...given };
    parse(seedSchema, fields);
    const parent = parents && byControlId(parents, tenant, parse(parentSchema, fields)[parentField] ?? "");
    const made: T[] = [];
    const newerThan = tenant.created;
    try {
      for (let index = 0; index < (count ?? 1); index++) {
        const numbered = count && typeof fields.name === "string" ? { name: `${fields.name}-${index}` } : {};
        const record = make(tenant, parent, { ...fields, ...numbered });
        made.push(record);
        control.seed?.apply(record, parse(control.seed.body, fields), tenant);
      }
    } catch (error) {
      // An idempotent create may have given an older object, which stays.
      for (const record of made) if (record.position > newerThan) store.remove(tenant, record);
      throw error;
    }
    for (const record of made) record.createdAt = createdAt ?? record.createdAt;
    const views = made.map((record) => view(scope, record));
    return count ? views : (views[0] ?? {});
  }

  return {
    seedFields,
    patchFields,
    seed,
    list: (scope) => store.all(scope.tenant).map((record) => view(scope, record)),
    get: (scope, id) => view(scope, byControlId(store, scope.tenant, id)),
    remove: ({ tenant }, id) => store.remove(tenant, byControlId(store, tenant, id)),

    remake(scope, id) {
      const { tenant } = scope;
      if (store.key === "id" && !control.canRemake) throw invalid("kind", `${definition.name} do not go by a key`);
      const old = byControlId(store, tenant, id);
      const copy = { ...old, ...newRecord(tenant, old.status, old), busy: undefined, updatedAt: undefined };
      store.remove(tenant, old);
      return view(scope, store.add(tenant, copy));
    },

    imitate(scope, params, body, createdAt) {
      const request = { tenant: scope.tenant, params, body };
      const newerThan = scope.tenant.created;
      const record = make(scope.tenant, parentIn(store, request), createBody(store, create.method, request));
      const isNew = record.position > newerThan;
      if (isNew) record.createdAt = createdAt ?? record.createdAt;
      return { kind: definition.name, isNew, object: view(scope, record) };
    },

    patch(scope, id, body) {
      const record = byControlId(store, scope.tenant, id);
      parse(patchSchema, body);
      const { addTags, ...shared } = parse(sharedPatch, body);
      control.patch?.apply(record, parse(control.patch.body, body), scope.tenant);
      Object.assign(record, shared);
      record.tags = { ...record.tags, ...addTags };
      return view(scope, record);
    },
  };
}

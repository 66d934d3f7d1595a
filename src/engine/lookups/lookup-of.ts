import type { Api } from "../../api/api";
import { ApiError } from "../../api/api-error";
import {
  type Attribute,
  type Context,
  mapOf,
  type Name,
  nullable,
  type Schema,
  type State,
  type Stored,
  string,
  type Values,
} from "../../framework";
import { objectType as nestedType } from "../../framework/types";
import { isInReplies, textIn } from "../codec/fields";
import { type BoundAttribute, type BoundSchema, computed, KEEP } from "../declare/attributes";
import type { ApiObject } from "../declare/contexts";
import { type AnyObject, idOf, keyedId, type ObjectType, objectType } from "../declare/object-type";
import type { ObjectResource } from "../kinds/object-resource";
import type { PlatformProvider } from "../provider/platform";
import { showsValue } from "../read/judge";
import { listScope, openStore } from "../read/store";
import { checkId } from "../values/ids";
import { lookup, requireOneSelector, theOneNamed } from "./lookup";

type AsComputed<S, K extends keyof S> = {
  [N in K]: N extends keyof State<S> ? Attribute<"computed", State<S>[N], State<S>[N]> : never;
};

/** Some of a resource's attributes, as a data source reports them. They keep their API fields and their sensitivity. */
export function asComputed<S extends Schema, K extends Name<S>>(
  attributes: S,
  names: readonly K[],
): NoInfer<AsComputed<S, K>> {
  const entries = Object.entries(attributes).filter(([name]) => names.some((wanted) => wanted === name));
  return Object.fromEntries(entries.map(([name, attribute]) => [name, output(attribute)])) as AsComputed<S, K>;
}

function output(
  { type, doc, mode, sensitive, field, read, absent }: BoundAttribute,
  emptyStrings = false,
): BoundAttribute {
  const isEmptyText = emptyStrings && type.kind === "string";
  const mayBeNull = !isEmptyText && (type.nullable || mode === "optional" || mode === "required");
  return {
    mode: "computed",
    type: { ...withOutputsInside(type), nullable: mayBeNull ? true : undefined },
    // The rest of a resource's description is about setting the value.
    doc: mode === "computed" ? doc : (doc.split(/(?<=\.) /)[0] ?? doc),
    absent: isEmptyText || absent === KEEP ? undefined : absent,
    ...{ sensitive, field, read },
  };
}

function withOutputsInside(type: Attribute["type"]): Attribute["type"] {
  if ("element" in type) return { ...type, element: withOutputsInside(type.element) };
  if (type.kind !== "object" || !type.attributes) return type;
  return nestedType(Object.fromEntries(Object.entries(type.attributes).map(([name, inner]) => [name, output(inner)])));
}

interface LookupOf<S, X, A> {
  readonly doc: string;
  readonly notes?: string;
  /** With `["id", "name"]`, exactly one of the two is set. By default it takes the resource's identity. */
  readonly by?: readonly ["id", Name<S>];
  /** Optional arguments that narrow a search by name. */
  readonly narrowBy?: readonly Name<S>[];
  /** It reports every attribute that replies have, but for these and for secrets. */
  readonly omit?: readonly Name<S>[];
  /** A string that the reply lacks is `""`, not null. */
  readonly emptyStrings?: true;
  /** An object without tags has `{}`, not null. */
  readonly emptyTags?: true;
  /** Further attributes, bound to their API fields like a resource's, or other declarations for some. */
  readonly attributes?: A;
  /** Puts a name into the form in which the platform stores it. */
  normalizeName?(name: string): string;
  /** Overrides what is reported, for values that take further requests. */
  complete?(
    found: ApiObject<Omit<S, keyof A> & A, X>,
    api: Api,
    context: Context<Schema, PlatformProvider>,
  ): Promise<Partial<Stored<Omit<S, keyof A> & A>>>;
}

/** The data source that finds one of a resource's objects. */
export function lookupOf<S, X, A extends Schema = Record<never, never>>(
  resource: ObjectResource<S, X>,
  declaration: LookupOf<S, X, A>,
) {
  // Safe because the values that `complete` is handed are built from these same attributes.
  const options = declaration as unknown as LookupOf<Schema, unknown, Schema>;
  const attributes = { ...lookupAttributes(resource.type, options), ...options.attributes };
  const type = objectType({ ...resource.type, attributes });
  const tagsDoc = options.emptyTags ? "Its tags." : "Its tags, or null if it has none.";
  return lookup<Schema>({
    noun: type.noun,
    doc: options.doc,
    notes: options.notes,
    attributes: { ...attributes, ...(type.tags && { tags: computed(nullable(mapOf(string)), tagsDoc) }) },
    async read(input, api, context) {
      const found = await select(type, options, input, api);
      const tags = found.tags?.size || options.emptyTags ? found.tags : null;
      const reported = {
        ...found.shown,
        ...keyedId(type, input, api),
        tags,
        ...(await options.complete?.(found, api, context)),
      };
      // Terraform wants a configured name back as it was written.
      const written = options.by && input[options.by[1]] ? { [options.by[1]]: input[options.by[1]] } : {};
      return Object.fromEntries(
        Object.entries({ ...reported, ...written }).map(([name, value]) => [name, value ?? null]),
      );
    },
  });
}

function lookupAttributes(type: ObjectType, options: LookupOf<Schema, unknown, Schema>): BoundSchema {
  const { by, narrowBy = [], omit = [] } = options;
  const needed = by ? listScope(type) : type.identity;
  const entries = Object.entries(type.attributes).flatMap(([name, attribute]): [string, BoundAttribute][] => {
    const reported = output(attribute, options.emptyStrings);
    const argument = (mode: "required" | "optionalComputed", doc: string): [string, BoundAttribute][] => [
      [name, { ...reported, mode, doc: `${reported.doc} ${doc}`.trim() }],
    ];
    if (needed.includes(name))
      return [[name, { ...reported, mode: "required", check: name === "id" ? checkId : attribute.check }]];
    if (by && name === "id") return argument("optionalComputed", `Set this or \`${by[1]}\`.`);
    if (by && name === by[1]) return argument("optionalComputed", "It is an error if several have this name.");
    if (narrowBy.includes(name)) return argument("optionalComputed", "Setting it narrows a search by name.");
    const isShown = name === "id" || isInReplies(name, attribute);
    return isShown && !attribute.sensitive && !attribute.returnedOnce && !omit.includes(name) ? [[name, reported]] : [];
  });
  return Object.fromEntries(entries);
}

async function select(
  type: ObjectType,
  options: LookupOf<Schema, unknown, Schema>,
  input: Values,
  api: Api,
): Promise<AnyObject> {
  const store = openStore(type, input);
  const [, nameAttribute] = options.by ?? [];
  const written = nameAttribute ? textIn(input, nameAttribute) : null;
  const name = written && (options.normalizeName?.(written) ?? written);
  const selector = { noun: type.noun, id: textIn(input, "id"), name, nameAttribute };
  if (nameAttribute) requireOneSelector(selector);

  let id = idOf(type, input);
  if (nameAttribute && name) {
    const narrowing = (options.narrowBy ?? []).filter((one) => input[one]);
    const within = (rows: readonly AnyObject[]) =>
      rows
        .filter((row) => narrowing.every((one) => showsValue(type, row, one, input)))
        .map((row) => ({ ...row, name: textIn(row.shown, nameAttribute) }));
    const filtered = within(await store.listOnce(api, { ...input, [nameAttribute]: name }));
    // With no match, the whole list is only needed to suggest the nearest name.
    const all = filtered.length > 0 ? filtered : await store.listOnce(api).then(within, () => filtered);
    const row = theOneNamed(all, selector);
    if (type.list?.use !== "search") return row;
    id = row.id;
  }
  const found = await store.find(api, id);
  if (!found) throw new ApiError(`There is no ${type.noun} ${JSON.stringify(id)} in this tenant.`);
  return found;
}

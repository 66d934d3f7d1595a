import { closest } from "fastest-levenshtein";
import type { Api } from "../api/api";
import { ApiError } from "../api/api-error";
import { path } from "../api/endpoint";
import { type ListRoute, listOnce } from "../api/paging";
import type { Tags } from "../api/shapes";
import {
  type Attribute,
  type Config,
  type Context,
  computed,
  dataSource,
  Failure,
  type Input,
  mapOf,
  type Name,
  nullable,
  type Observed,
  optionalComputed,
  type Report,
  type Schema,
  type State,
  string,
} from "../framework";
import { idType } from "./ids";
import type { PlatformProvider } from "./platform";
import type { TagFamily } from "./tag-families";
import { visibleTags } from "./tags";

interface Lookup<S> {
  readonly noun: string;
  readonly doc: string;
  readonly attributes: S;
  validate?(config: Config<S>, report: Report<S>): void;
  read(input: Input<S>, api: Api, context: Context<S, PlatformProvider>): Promise<Observed<S>>;
}

/** A data source that asks the API. Any 404 is an error here. */
export const lookup = <S extends Schema>({ noun, read, ...declaration }: Lookup<S>) =>
  dataSource<S, PlatformProvider>({
    ...declaration,
    async read(input, context) {
      const api = await context.provider.platform.api(context);
      return read(input, api, context).catch((error: unknown) => {
        throw error instanceof ApiError ? new Failure(`Cannot look up ${noun}`, error.message) : error;
      });
    },
  });

interface Named {
  readonly id: string;
  readonly name: string;
}

export interface Selector {
  readonly noun: string;
  readonly id: string | null;
  readonly name: string | null;
  /** The attribute that holds the name. */
  readonly nameAttribute?: string;
}

export function requireOneSelector({ noun, id, name, nameAttribute = "name" }: Selector): void {
  if (!id !== !name) return;
  throw new Failure(`Cannot look up ${noun}`, `Set exactly one of id and ${nameAttribute}.`);
}

/** One object by its ID, or by a name that only it has among those that `within` lets through. */
export async function selectOne<T extends Named>(
  api: Api,
  route: ListRoute<T>,
  selector: Selector,
  within: (object: T) => boolean = () => true,
): Promise<T> {
  requireOneSelector(selector);
  if (selector.id) return api.get(route.path + path`/${selector.id}`, route.item);
  return theOneNamed((await listOnce(api, route)).filter(within), selector);
}

export function theOneNamed<T extends Named>(all: readonly T[], { noun, name, nameAttribute = "name" }: Selector): T {
  const matches = all.filter((object) => object.name === name);
  const [only] = matches;
  if (only && matches.length === 1) return only;
  const wanted = `the ${nameAttribute} ${JSON.stringify(name)}`;
  if (only) {
    const ids = matches.map(({ id }) => `  ${id}`).join("\n");
    throw new Failure(`More than one ${noun} has ${wanted}`, `Set id to one of these instead:\n${ids}`, nameAttribute);
  }
  const nearest =
    all.length > 0 &&
    closest(
      name ?? "",
      all.map((object) => object.name),
    );
  const hint = nearest === false ? "There are none at all." : `Did you mean ${JSON.stringify(nearest)}?`;
  throw new Failure(`No ${noun} has ${wanted}`, hint, nameAttribute);
}

export function tagsOrNull(family: TagFamily, tags: Tags): Tags | null {
  const visible = visibleTags(family, tags);
  return visible.size > 0 ? visible : null;
}

export const foundTags = computed(nullable(mapOf(string)), "Its tags, or null if it has none.");

export const selectors = (noun: string) => ({
  id: optionalComputed(idType, `ID of the ${noun}. Set this or \`name\`.`),
  name: optionalComputed(string, `Name of the ${noun}. It is an error if several have it.`),
});

type Reported<S, K extends keyof S> = {
  [N in K]: N extends keyof State<S> ? Attribute<"computed", State<S>[N], State<S>[N]> : never;
};

/** Some of a resource's attributes, as a data source reports them. */
export function reported<S extends Schema, K extends Name<S>>(
  attributes: S,
  names: readonly K[],
): NoInfer<Reported<S, K>> {
  const entries = Object.entries(attributes).filter(([name]) => names.some((wanted) => wanted === name));
  return Object.fromEntries(entries.map(([name, { type, doc }]) => [name, computed(type, doc)])) as Reported<S, K>;
}

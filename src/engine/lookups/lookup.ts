// Data sources that are not the mirror of a resource, and what all look-ups share.

import { closest } from "fastest-levenshtein";
import type { Api } from "../../api/api";
import {
  type Config,
  type Context,
  dataSource,
  ephemeralResource,
  Failure,
  type Input,
  type Observed,
  type Report,
  type Schema,
} from "../../framework";
import { withApi } from "../provider/boundary";
import type { PlatformProvider } from "../provider/platform";

interface Lookup<S> {
  readonly noun: string;
  readonly doc: string;
  readonly notes?: string;
  readonly attributes: S;
  validate?(config: Config<S>, report: Report<S>): void;
  read(input: Input<S>, api: Api, context: Context<S, PlatformProvider>): Promise<Observed<S>>;
}

const readerOf =
  <S>({ noun, read }: Lookup<S>) =>
  (input: Input<S>, context: Context<S, PlatformProvider>) =>
    withApi(context, `Cannot look up ${noun}`, (opened) => read(input, opened.api, opened));

/** A data source that asks the API. Any 404 is an error here. */
export const lookup = <S extends Schema>(declaration: Lookup<S>) => ({
  ...dataSource<S, PlatformProvider>({ ...declaration, read: readerOf(declaration) }),
  asksApi: true,
});

/** The same as an ephemeral resource, so that what it reads is in no plan and no state. */
export const ephemeralLookup = <S extends Schema>(declaration: Lookup<S>) =>
  ephemeralResource<S, PlatformProvider>({
    ...declaration,
    open: async (input, context) => ({ result: await readerOf(declaration)(input, context) }),
  });

export const isLookup = (source: object): boolean => "asksApi" in source;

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

interface Named {
  readonly id: string;
  readonly name: string | null;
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
  const names = all.map((object) => object.name ?? "");
  throw new Failure(`No ${noun} has ${wanted}`, nearestHint(name ?? "", names), nameAttribute);
}

export const nearestHint = (written: string, names: readonly string[]): string =>
  names.length === 0 ? "There are none at all." : `Did you mean ${JSON.stringify(closest(written, names))}?`;

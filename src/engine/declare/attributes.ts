import type { Api } from "../../api/api";
import type { Shape } from "../../api/shapes";
import { type Attribute, nullable, number, string, type Type } from "../../framework";
import type { Mode, Options } from "../../framework/attributes";
import { checkId, idType } from "../values/ids";

/** For `absent`: a reply without the field says nothing, so the stored value stays. */
export const KEEP: unique symbol = Symbol("keep");

/** For `changesWith`: any update makes the value unknown. */
export const ANY_UPDATE: unique symbol = Symbol("any update");

/** For `references`: the platform takes only some values, and no route lists them. A replacement's plan says so. */
export const NO_CATALOG: unique symbol = Symbol("no catalogue");

export type TypeName = `frostmoln_${string}`;

/** Asks one of the platform's catalogues about a value, and says why it would be refused. */
export type CatalogCheck<T> = { check(value: T, api: Api): Promise<string | undefined> }["check"];

/** How an attribute meets the API. With none of these, it is sent and read under its name in camel case. */
export interface Binding<T, Cleared = never> {
  /** Its name in requests and replies. Dots step inside, as in `attachments.0.device`. False for neither. */
  readonly field?: string | false;
  /**
   * Its name in requests, if that differs, or false if it is never sent. One that stands in the path is not sent.
   * A function gives the value the form that requests need. It gets null when an update clears the value.
   */
  readonly send?: string | false | { convert(value: T | Cleared): unknown }["convert"];
  /**
   * Its name in replies, if that differs, or several of which the first that is present counts. False if none has it.
   * A shape works the value out from the whole reply, and undefined then keeps the stored value.
   */
  readonly read?: string | readonly string[] | false | Shape<T | null | undefined>;
  /**
   * What a reply without the field means. By default the stored value stays if the attribute is required or replaces.
   * Otherwise it is null if it may be, the default of a defaulted string, or else `""`, 0, false or empty.
   */
  readonly absent?: T | null | typeof KEEP;
  /** An update sends its value even if that has not changed, since the platform may clear what is left out. */
  readonly alwaysSend?: true;
  /**
   * - `ifSet`: the platform fills in a value of its own where none is given, and that must not show as a change.
   * - `never`: it is only read on import.
   *
   * An import reads an optional attribute of either kind, unless it is secret. The configuration may leave it out.
   */
  readonly showDrift?: "ifSet" | "never";
  /** Only the create's reply holds it. It is saved at once, and an object whose reply was lost is never adopted. */
  readonly returnedOnce?: true;
  /** It cannot change, and a replacement would cost too much. This says what to do instead. */
  readonly unchangeable?: string;
  /** What the value names: an object of one of these types, or a row of a catalogue. A replacement checks it first. */
  readonly references?: TypeName | readonly TypeName[] | CatalogCheck<NonNullable<T>> | typeof NO_CATALOG;
}

export type BoundAttribute = Attribute & Binding<unknown>;
export type BoundSchema = { readonly [name: string]: BoundAttribute };

type AllOptions<T, M, N> = Omit<Options<T>, "changesWith"> &
  Binding<T, M extends "optional" ? null : never> & {
    /** The attributes whose change makes a computed value unknown. Left out, no update does. */
    readonly changesWith?: readonly N[] | typeof ANY_UPDATE;
  };

const withMode =
  <M extends Mode>(mode: M) =>
  <T, L, const N extends string = never>(
    type: Type<T, L>,
    doc: string,
    { changesWith = [], ...options }: AllOptions<NoInfer<T>, M, N> = {},
    // `mentions` has no value. It lets the compiler check these names against the type's attributes.
  ): Attribute<M, T, L> & { readonly mentions?: NoInfer<N> } => ({
    ...{ mode, type, doc, ...options },
    changesWith: changesWith === ANY_UPDATE ? undefined : changesWith,
  });

export const required = withMode("required");
export const optional = withMode("optional");
/** The user may set it; otherwise the platform chooses. */
export const optionalComputed = withMode("optionalComputed");
export const computed = withMode("computed");

export const defaulted = <T extends string | number | boolean>(
  type: Type<T>,
  fallback: NoInfer<T>,
  doc: string,
  options?: AllOptions<NoInfer<T>, "defaulted", never>,
): Attribute<"defaulted", T, T> => ({ ...withMode("defaulted")(type, doc, options), fallback });

export const nullableString = nullable(string);

/** A number for which the platform writes 0 when it has none. */
export const nonZero: Type<number> = Object.assign({ zeroIsAbsent: true }, number);
export const nullableNonZero = nullable(nonZero);

export const identifier = (doc: string) => computed(idType, doc);

/** The ID of the object that this one belongs to. */
export const parentId = (
  references: TypeName | readonly TypeName[],
  doc: string,
  replace: string,
  options?: AllOptions<string, "required", never>,
) => required(idType, doc, { references, replace, check: checkId, ...options });

export const createdAt = computed(nullableString, "Time when it was created.");
export const updatedAt = computed(nullableString, "Time when it was last changed.", { changesWith: ANY_UPDATE });
export const timestamps = { created_at: createdAt, updated_at: updatedAt };

/** The types that an attribute's `references` names. */
export const typeNamesIn = (references: BoundAttribute["references"]): readonly TypeName[] =>
  [references].flat().filter((one) => typeof one === "string");

import type { Api } from "../api/api";
import type { Shape } from "../api/shapes";
import * as framework from "../framework";
import { type Attribute, nullable, string, type Type } from "../framework";
import type { Mode, Options } from "../framework/attributes";
import { checkId, idType } from "./ids";

/** For `absent`: a reply without the field says nothing, so the stored value stays. */
export const KEEP: unique symbol = Symbol("keep");

/** How an attribute meets the API. With none of these, it is sent and read under its name in camel case. */
export interface Binding<T> {
  /** Its name in requests and replies. Dots step inside, as in `attachments.0.device`. False for neither. */
  readonly field?: string | false;
  /** Its name in requests, if that differs. False if it is never sent. One that stands in the path is not sent. */
  readonly sendAs?: string | false;
  /** Its name in replies, if that differs, or several of which the first that is present counts. False if none has it. */
  readonly readAs?: string | readonly string[] | false;
  /** Works the value out from the whole reply. Undefined keeps the stored value. */
  readonly read?: Shape<T | null | undefined>;
  /** Gives the value the form that requests need. */
  send?(value: T): unknown;

  /**
   * What a reply without the field means. By default the stored value stays if the attribute is required or replaces.
   * Otherwise it is null if it may be, the default of a defaulted string, or else `""`, 0, false or empty.
   */
  readonly absent?: T | null | typeof KEEP;
  /** The platform writes 0 for a number that it does not have. */
  readonly zeroIsAbsent?: true;
  /** A create sends `""`, `[]` and `{}` too. By default it leaves them out, like null. */
  readonly sendEmpty?: true;
  /** An update sends it even if it has not changed. */
  readonly alwaysSend?: true;
  /** What an update sends once the value is removed. By default `""`, `[]`, `{}`, false, or else null. */
  readonly clearWith?: unknown;

  /**
   * - `ifSet`: the platform fills in a value of its own where none is given, and that must not show as a change.
   * - `never`: it is only read on import.
   *
   * An optional attribute of either kind stays null on import. Setting it to what the platform shows replaces nothing.
   */
  readonly showDrift?: "ifSet" | "never";
  /** Only the create's reply holds it. It is saved at once, and an object whose reply was lost is never adopted. */
  readonly returnedOnce?: true;
  /** Whether a create with `wanted` could have led to `shown`, where that is not plain equality. */
  matches?(shown: T, wanted: T | null): boolean;

  /** It cannot change, and this says what to do instead. The plan warns, the apply refuses, and neither replaces. */
  readonly unchangeable?: string;
  /** Like `unchangeable`, for a number that may grow. */
  readonly growOnly?: string;
  /** Asks the platform before a replacement whether it would refuse the value, and says why if so. */
  verify?(value: T, api: Api): Promise<string | undefined>;
}

export type BoundAttribute = Attribute & Binding<unknown>;
export type BoundSchema = { readonly [name: string]: BoundAttribute };

type AllOptions<T> = Options<T> & Binding<T>;
type Declare<M extends Mode> = <T, L>(
  type: Type<T, L>,
  doc: string,
  options?: AllOptions<NoInfer<T>>,
) => Attribute<M, T, L>;

// The framework keeps options that it does not know, so these only widen the types.
export const required: Declare<"required"> = framework.required;
export const optional: Declare<"optional"> = framework.optional;
export const optionalComputed: Declare<"optionalComputed"> = framework.optionalComputed;
export const computed: Declare<"computed"> = framework.computed;
export const defaulted: <T extends string | number | boolean>(
  type: Type<T>,
  fallback: NoInfer<T>,
  doc: string,
  options?: AllOptions<NoInfer<T>>,
) => Attribute<"defaulted", T, T> = framework.defaulted;

export const nullableString = nullable(string);

export const identifier = (doc: string) => computed(idType, doc, { stable: true });

/** The ID of the object that this one belongs to. */
export const parentId = (doc: string, replace: string, options?: AllOptions<string>) =>
  required(idType, doc, { replace, check: checkId, ...options });

export const createdAt = computed(nullableString, "Time of creation.", { stable: true });
export const updatedAt = computed(nullableString, "Time of the last change.");

// What a type says about its export, where its declaration is not enough. Many types need nothing.

import type { Name, Schema, Service, Stored } from "../../framework";
import type { TypeName } from "../declare/attributes";
import type { ByName } from "../declare/declaration";
import type { ObjectType } from "../declare/object-type";
import type { PlatformProvider } from "../provider/platform";
import type { Declared, Tenant, TenantObject } from "./objects";

type Hook<S, T> = { call(object: TenantObject<Stored<S>>, tenant: Tenant): T | Promise<T> }["call"];

/** An object that is not exported, and that others refer to through the data source of its type. */
export interface Lookup {
  readonly id: string;
  readonly name: string;
  /** The data source's one argument. */
  readonly by: "id" | "name";
}

export interface ExportRules<S = Schema> {
  /** The objects to read, where no declared list gives all that an import needs. */
  identify?(tenant: Tenant): Promise<readonly { known: Partial<Stored<S>>; parent?: TenantObject }[]>;
  /** Why it is not exported. With true there is nothing to say, as for a setting that was never made. */
  readonly leftOut?: Hook<S, string | boolean>;
  /** By their type, the objects that the platform made for this one. They are not exported. */
  readonly owns?: { readonly [type: TypeName]: Hook<S, readonly TenantObject[]> };
  lookups?(tenant: Tenant): Promise<readonly Lookup[]>;
  /** What must be made first, although no argument refers to it. Here `tenant` has only the types that are exported. */
  readonly after?: Hook<S, readonly TenantObject[]>;

  /** The attributes that its label is made of, if not its name, or else the text for it. */
  readonly label?: readonly Name<S>[] | Hook<S, string>;
  /** What the platform chooses for an argument that is left out. */
  readonly defaults?: Partial<Stored<S>>;
  /** Null leaves an argument out. Any other value is for a create, and goes into `ignore_changes`. */
  readonly arguments?: Hook<S, Partial<Stored<S>>>;
  /** Describes the arguments that the user must give to make it again. A sensitive one in state is always among them. */
  readonly variables?: Hook<S, ByName<S, string | false>>;
  /** What the API cannot show of it, and no variable stands for. */
  readonly notShown?: string;

  /** The attributes that have an address of its own. */
  readonly addresses?: readonly Name<S>[];
  /** What an argument holds, where neither its type nor its `references` says so. */
  readonly holds?: ByName<S, TypeName | "address" | "json">;
}

export interface TypeRules extends ExportRules {
  readonly type: ObjectType;
}

export const exportRules = <S>({ type }: Declared<S>, rules: ExportRules<NoInfer<S>>): TypeRules => ({
  // Safe because the inventory builds every value that it hands over from this same declaration.
  ...(rules as unknown as ExportRules),
  type,
});

export interface Exported {
  /** Loaded only by the `export` command. */
  exportRules?(): Promise<readonly TypeRules[]>;
}

/** A service whose types live in the Frostmoln API. */
export type ApiService = Service<PlatformProvider> & Exported;

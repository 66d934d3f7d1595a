// A tenant's objects, as an export and the types' export rules see them.

import type { Api } from "../../api/api";
import type { AnyResource, PrivateState, Schema, Stored, Values } from "../../framework";
import type { TypeName } from "../declare/attributes";
import type { ObjectType } from "../declare/object-type";
import type { PlatformProvider } from "../provider/platform";

export interface ImportableType {
  readonly name: string;
  readonly resource: AnyResource<PlatformProvider>;
  readonly declaration: ObjectType;
}

export interface TenantObject<State = Values> {
  readonly type: ImportableType;
  readonly importId: string;
  readonly name: string | null;
  readonly status: string | null;
  readonly createdAt: string | null;
  readonly parent: TenantObject | undefined;
  /** What an import stores. */
  readonly state: State;
  readonly privateState: PrivateState;
  /** The API's own JSON. It may hold secrets. */
  readonly reply: unknown;
  /** The summaries of what an import warns of. */
  readonly warnings: readonly string[];
}

export interface Declared<S> {
  readonly type: ObjectType;
  readonly declared: S;
}

/** A type by its name, or by its declaration, which also gives the types of its attributes. */
type Named<S> = TypeName | Declared<S>;

/** Each type is read when it is first asked for. What cannot be read is missing here, and is reported as a gap. */
export interface Tenant {
  /** It sends each request only once. */
  readonly api: Api;
  all<S = Schema>(type: Named<S>): Promise<readonly TenantObject<Stored<S>>[]>;
  everything(): Promise<readonly TenantObject[]>;
  /** Those with this value, in either spelling if it is an ID. None for null. */
  where<S = Schema>(type: Named<S>, attribute: string, value: unknown): Promise<readonly TenantObject<Stored<S>>[]>;
}

/** Something that could not be read. */
export interface Gap {
  readonly typeName: string;
  readonly message: string;
}

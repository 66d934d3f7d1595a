import type * as v from "valibot";
import type { Call, Routes, Wire } from "../http/call";
import type { ListOptions } from "../http/list";
import type { WriteOptions } from "../http/write";
import type { Stored } from "../platform/record";
import type { Refusal } from "../platform/refusal";
import type { Reply } from "../platform/reply";
import type { TagRules, Tags } from "../platform/tags";
import type { Tenant } from "../platform/tenant";
import type { Busy } from "../platform/work";

/** A valibot object schema, perhaps in a pipe. */
export type Body<Input> = v.GenericSchema<unknown, Input> & { entries: v.ObjectEntries };

export interface CreateContext<T extends Stored> {
  tenant: Tenant;
  parent: T["parent"];
  /** The tags sent, over the tenant's defaults, after `tagRules`. */
  tags: Tags;
  /** Absent when a control route seeds the object. */
  call?: Call;
}

type Write<T> = Omit<WriteOptions<T>, "wire">;

export interface Create<T extends Stored, Input> extends Write<T> {
  body: Body<Input>;
  /** With PUT, the create goes to the object's own path. If the update is a PUT too, one route does both. */
  method?: "POST" | "PUT";
  /** The kind's `routes` answer the request, so this create only serves seeding. */
  seedOnly?: boolean;
  /** The body's field for tags. The default is "tags". */
  tagField?: string;
  /** Refusals that always come in the reply, whatever `refusalStyle` says. */
  check?(input: Input, context: CreateContext<T>): void;
  /** For an idempotent create: the object to answer with, in place of a new one. */
  existing?(input: Input, context: CreateContext<T>): T | undefined;
  /** Gives the record, which is then stored. It refuses before it changes anything. */
  make(input: Input, context: CreateContext<T>): T;
  /** The status once the create has ended. */
  readyStatus?: string;
  /** Runs once the create has ended. */
  done?(record: T, tenant: Tenant): void;
}

export interface Update<T extends Stored, Input> extends Write<T> {
  method: "PUT" | "PATCH";
  /** Its `name`, `description` and tags are stored for you, unless they are absent or null. */
  body: v.GenericSchema<unknown, Input>;
  tagField?: string;
  busy?: Busy;
  /** Runs at the start, and again before `apply`. */
  check?(record: T, input: Input, call: Call): void;
  /** Stores the other fields. It sees the old name, description and tags. */
  apply?(record: T, input: Input, call: Call): void;
}

export interface Delete<T extends Stored> extends Write<T> {
  busy?: Busy;
  /** What a failed delete leaves behind, if not the store's `errorStatus`. */
  errorStatus?: string;
  /** Runs at the start and again at the end, as do the store's `beforeDelete` hooks. */
  check?(record: T, call: Call): void;
  /** Makes the delete soft: the object stays readable and listed, in this status. */
  softStatus?: string;
  /** Runs after an API delete. Clean-up for every kind of removal belongs in the store's `onRemove`. */
  done?(record: T, call: Call): void;
  /** The answer when there is no such object, in place of a 404. */
  absent?(call: Call): Reply;
}

export interface List<T extends Stored> extends ListOptions {
  /** By query parameter. An absent or empty parameter filters nothing. */
  filters?: Record<string, (record: T, wanted: string) => boolean>;
  /** The rows, if they are not the store's in order of creation. */
  rows?(call: Call): T[];
  /** For rows that differ from the single GET. */
  wire?: Wire<T>;
}

export type SharedField = "name" | "description" | "status" | "createdAt" | "tags";

export interface Control<T extends Stored, Seed, Patch> {
  /** Fields to show beside the API's, such as secrets. */
  hidden?: Wire<T>;
  /** The field that names the parent in a seed and in what is shown. The default is "parentId". */
  parentField?: string;
  /** Lets `POST /remake` copy a record that goes by its ID. It must own no port or other record but its children. */
  canRemake?: boolean;
  seedDefaults?: Record<string, unknown>;
  /** Fields that a seed takes beside the create's. If `apply` refuses, the object is removed again. */
  seed?: { body: Body<Seed>; apply(record: T, input: Seed, tenant: Tenant): void };
  /** The usual fields that a patch may set. The default is all that the kind can have. */
  sharedFields?: readonly SharedField[];
  /** Fields that a patch takes beside those. `apply` refuses before it changes anything. */
  patch?: { body: Body<Patch>; apply(record: T, input: Patch, tenant: Tenant): void };
}

export interface Definition<T extends Stored, CreateInput, UpdateInput, Seed, Patch> {
  /** Its name under `/_mock/objects`. */
  name: string;
  /** Of the collection, or of a singleton itself, with one `:parameter` for each ancestor. See `Routes`. */
  path: string;
  /** The object as the API shows it. */
  wire: Wire<T>;
  /** How its writes answer, unless one says otherwise. The default is "sync". */
  mode?: WriteOptions<T>["mode"];
  /** Without them, the kind has no tags. */
  tagRules?: TagRules;
  /** Runs first on each of its API routes, and may refuse. */
  guard?(call: Call): void;
  /** For a service whose answer to a malformed body is not a flat 400 VALIDATION_ERROR. */
  badBody?(message: string): Refusal;
  /** Finds the object of a GET, update or delete, where the store's key does not. */
  find?(call: Call): T | undefined;

  create: Create<T, CreateInput>;
  /** A GET of one object is served unless this is false. `absent` answers in place of a 404. */
  get?: false | { wire?: Wire<T>; absent?(call: Call): Reply };
  list?: List<T>;
  update?: Update<T, UpdateInput>;
  delete?: Delete<T>;
  /** Any other routes, with their whole paths. */
  routes?: Routes;
  control?: Control<T, Seed, Patch>;
}

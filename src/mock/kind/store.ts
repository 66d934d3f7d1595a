import { type Spell, toUuid } from "../platform/ids";
import type { Stored } from "../platform/record";
import { conflict, Refusal } from "../platform/refusal";
import { perTenant, type Tenant, timestamp } from "../platform/tenant";
import type { ResourceType } from "../platform/work";

interface StoreOptions<T extends Stored> {
  /** As in messages, such as "public IP". */
  noun: string;
  /** Of its public IDs. Without one, an ID is always a UUID. */
  prefix?: string;
  /** Another prefix that is accepted, but never sent. */
  otherPrefix?: string;
  /** What names it in a path: its ID (the default), its `name`, or nothing, as there is one per parent or tenant. */
  key?: "id" | "name" | "singleton";
  /** The store of each record's `parent`. Removing the parent removes its children. */
  parent?: Store<Stored>;
  /** In operations and events. The default is the noun in snake case. */
  resourceType?: string;
  /** What a failed operation leaves behind. The default is "error". */
  errorStatus?: string;
  /** The code in its 404. The default is "not_found". */
  missingCode?: string;
  /** The API answers as if such a record did not exist. */
  isHidden?(record: T): boolean;
}

// Written as a method, so that a store of any record type can serve as a `parent`.
type Hook<T> = { run(tenant: Tenant, record: T): void }["run"];

/** The records of one type, for every tenant. */
export class Store<T extends Stored> {
  readonly type: ResourceType;
  readonly key: "id" | "name" | "singleton";
  private readonly deleteChecks: Hook<T>[] = [];
  private readonly cleanUps: Hook<T>[] = [];
  private readonly records = perTenant(() => ({
    byId: new Map<string, T>(),
    /** By the parent's ID, or "" without a parent, and then by key. */
    byParent: new Map<string, Map<string, T>>(),
    /** By the parent's ID and a name: when its last holder was made, in ms. */
    lastMade: new Map<string, number>(),
  }));

  constructor(readonly options: StoreOptions<T>) {
    const { noun, prefix = "", resourceType, errorStatus = "error", key = "id", parent } = options;
    this.type = { name: resourceType ?? noun.toLowerCase().replaceAll(" ", "_"), prefix, errorStatus };
    this.key = key;
    parent?.onRemove((tenant, record) => {
      for (const child of this.rows(tenant, record)) this.remove(tenant, child);
    });
  }

  /** Lets any service refuse an API delete, by throwing a Refusal. */
  beforeDelete(check: Hook<T>): void {
    this.deleteChecks.push(check);
  }

  /** Lets any service clean up when a record goes, however that comes about. It must not refuse. */
  onRemove(cleanUp: Hook<T>): void {
    this.cleanUps.push(cleanUp);
  }

  checkDelete(tenant: Tenant, record: T): void {
    for (const check of this.deleteChecks) check(tenant, record);
  }

  /** In order of creation, soft-deleted ones included. With `parent`, only its children. */
  rows(tenant: Tenant, parent?: Stored): T[] {
    const { byId, byParent } = this.records(tenant);
    return [...((parent ? byParent.get(parent.id) : byId)?.values() ?? [])];
  }

  /** As `rows`, without the soft-deleted. */
  all(tenant: Tenant, parent?: Stored): T[] {
    return this.rows(tenant, parent).filter((record) => !record.gone);
  }

  /** Soft-deleted ones included. */
  count(tenant: Tenant): number {
    return this.records(tenant).byId.size;
  }

  /** `key` is an ID in either spelling, or a name. A singleton ignores it. This also finds the soft-deleted. */
  findRow(tenant: Tenant, key: string, parent?: Stored): T | undefined {
    const { byId, byParent } = this.records(tenant);
    if (this.key !== "id") return byParent.get(parent?.id ?? "")?.get(this.key === "name" ? key : "");
    const { otherPrefix } = this.options;
    const record = byId.get(
      toUuid(otherPrefix && key.startsWith(`${otherPrefix}_`) ? otherPrefix : this.type.prefix, key),
    );
    return parent && record?.parent !== parent ? undefined : record;
  }

  find(tenant: Tenant, key: string, parent?: Stored): T | undefined {
    const record = this.findRow(tenant, key, parent);
    return record?.gone ? undefined : record;
  }

  /** With `late`, the platform reports the 404 in a failed operation. */
  require(tenant: Tenant, key: string, options: { late?: boolean; parent?: Stored } = {}): T {
    const record = this.find(tenant, key, options.parent);
    if (!record) throw this.missing(key, options.late);
    return record;
  }

  missing(key: string, late?: boolean): Refusal {
    const { noun, missingCode = "not_found" } = this.options;
    return new Refusal(404, missingCode, `${key ? `${noun} ${key}` : noun} not found`, { late });
  }

  /** Adding a record a second time does nothing. */
  add(tenant: Tenant, record: T): T {
    const { byId, byParent } = this.records(tenant);
    const parentId = record.parent?.id ?? "";
    const siblings = byParent.get(parentId) ?? new Map<string, T>();
    const key = this.keyOf(record);
    if ((siblings.get(key) ?? record) !== record)
      throw conflict(`${`${this.options.noun} ${key}`.trim()} already exists`);
    if (this.key !== "id" && !siblings.has(key)) this.postdate(tenant, `${parentId}/${key}`, record);
    byParent.set(parentId, siblings.set(key, record));
    byId.set(record.id, record);
    return record;
  }

  /** With `softStatus`, the record stays readable in that status, and keeps its name taken. */
  remove(tenant: Tenant, record: T, softStatus?: string): void {
    if (!record.gone) {
      record.gone = true;
      for (const cleanUp of this.cleanUps) cleanUp(tenant, record);
    }
    if (softStatus) Object.assign(record, { status: softStatus, deletedAt: timestamp(tenant.settings) });
    else this.forget(tenant, record);
  }

  /** Takes a record out with no clean-up, so that it can be added again under another key. */
  forget(tenant: Tenant, record: T): void {
    const { byId, byParent } = this.records(tenant);
    if (!byId.delete(record.id)) return;
    const parentId = record.parent?.id ?? "";
    byParent.get(parentId)?.delete(this.keyOf(record));
    if (byParent.get(parentId)?.size === 0) byParent.delete(parentId);
  }

  /** The record's ID in the caller's spelling. */
  spell(spell: Spell, record: T | undefined): string | undefined {
    return spell(this.type.prefix, record?.id);
  }

  /** Times are in whole seconds, but that of creation must tell an object from an earlier one under its key. */
  private postdate(tenant: Tenant, place: string, record: T): void {
    const { lastMade } = this.records(tenant);
    const earliest = (lastMade.get(place) ?? -Infinity) + 1000;
    if (Date.parse(record.createdAt) < earliest)
      record.createdAt = timestamp(tenant.settings, earliest - tenant.settings.clockSkew);
    lastMade.set(place, Date.parse(record.createdAt));
  }

  private keyOf(record: T): string {
    return this.key === "singleton" ? "" : record[this.key];
  }
}

export const store = <T extends Stored>(options: StoreOptions<T>) => new Store(options);

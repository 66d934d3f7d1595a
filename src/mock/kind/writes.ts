import * as v from "valibot";
import type { Call } from "../http/call";
import { initialTags, type Stored } from "../platform/record";
import { parse } from "../platform/refusal";
import { optionalTags, type TagRules } from "../platform/tags";
import { timestamp } from "../platform/tenant";
import { change, creation, type Work } from "../platform/work";
import type { Create, CreateContext, Delete, Update } from "./definition";
import type { Store } from "./store";

const labels = v.object({ name: v.nullish(v.string()), description: v.nullish(v.string()) });
const sentTags = (input: object, field = "tags") => parse(optionalTags, Reflect.get(input, field));

export function createWork<T extends Stored, Input extends object>(
  store: Store<T>,
  { create, tagRules }: { create: Create<T, Input>; tagRules?: TagRules },
  input: Input,
  place: Omit<CreateContext<T>, "tags">,
): Work<T> {
  const { tenant } = place;
  const context = { ...place, tags: tagRules ? initialTags(tenant, tagRules, sentTags(input, create.tagField)) : {} };
  create.check?.(input, context);
  const work = creation(store.type, {
    insert: () => store.add(tenant, create.make(input, context)),
    remove: (record) => store.remove(tenant, record),
    readyStatus: create.readyStatus,
    done: (record) => create.done?.(record, tenant),
  });
  const subject = create.existing?.(input, context);
  return subject ? { ...work, start: () => ({ subject, land() {}, undo() {} }) } : work;
}

export function updateWork<T extends Stored, Input extends object>(
  store: Store<T>,
  { update, tagRules }: { update: Update<T, Input>; tagRules?: TagRules },
  record: T,
  input: Input,
  call: Call,
): Work<T> {
  const { name, description } = parse(labels, input);
  const sent = tagRules && sentTags(input, update.tagField);
  let tags: Stored["tags"] | undefined;
  return change(store.type, "update", record, {
    busy: update.busy,
    check() {
      if (record.gone) throw store.missing(record.name);
      update.check?.(record, input, call);
      tags = sent ? tagRules(sent) : undefined;
    },
    apply() {
      update.apply?.(record, input, call);
      if (store.key !== "name") record.name = name ?? record.name;
      record.description = description ?? record.description;
      record.tags = tags ?? record.tags;
      record.updatedAt = timestamp(call.tenant.settings);
    },
  });
}

export function deleteWork<T extends Stored>(store: Store<T>, options: Delete<T>, record: T, call: Call): Work<T> {
  return change({ ...store.type, errorStatus: options.errorStatus ?? store.type.errorStatus }, "delete", record, {
    busy: options.busy,
    check() {
      options.check?.(record, call);
      store.checkDelete(call.tenant, record);
    },
    apply() {
      store.remove(call.tenant, record, options.softStatus);
      options.done?.(record, call);
    },
  });
}

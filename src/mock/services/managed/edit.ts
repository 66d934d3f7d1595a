import * as v from "valibot";
import type { List } from "../../kind/definition";
import { byTag } from "../../kind/kind";
import type { Stored } from "../../platform/record";
import { conflict, Refusal, requiredText } from "../../platform/refusal";
import { optionalTags } from "../../platform/tags";
import { type Managed, statusOf } from "./instance";

export const instanceList: Pick<List<Managed>, "key" | "paging" | "filters"> = {
  key: "instances",
  paging: "offset",
  filters: {
    tag: byTag,
    status: (instance, status) => statusOf(instance) === status,
    type: (instance, type) => instance.type === type,
  },
};

/** A PUT ignores storageGb and flavorId, as it does any other field that is not listed. */
export const instanceUpdateFields = {
  name: v.nullish(requiredText),
  requireTls: v.nullish(v.boolean()),
  tags: optionalTags,
};

/** Such a PUT is taken in any status. */
export const isOnlyTags = (input: object) =>
  Object.entries(input).every(([field, value]) => field === "tags" || value === undefined || value === null);

export function checkRunning(instance: Stored, refusal: (message: string) => Refusal = conflict): void {
  const status = statusOf(instance);
  if (status !== "running") throw refusal(`the instance must be running, and is ${status}`);
}

/** What every PUT refuses. */
export function checkUpdate(instance: Managed, input: { requireTls?: boolean | null }): void {
  if ((input.requireTls ?? instance.requireTls) !== instance.requireTls) {
    throw new Refusal(400, "REQUIRE_TLS_IMMUTABLE", "requireTls is fixed when an instance is created");
  }
  if (!isOnlyTags(input)) checkRunning(instance);
}

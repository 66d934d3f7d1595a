// What all kinds share: the schema, the plan, and the API with its limits and locks.

import {
  type AnyResource,
  type Change,
  type ResourceContext,
  resource,
  type Schema,
  type Values,
} from "../../framework";
import { textIn, withoutUndefined } from "../codec/fields";
import type { Applying, Reading, Writing } from "../declare/contexts";
import type { Duration } from "../declare/duration";
import type { ResourceType } from "../declare/object-type";
import { timeoutsBlock, type Verb, waitLimit } from "../declare/timeouts";
import { checkWriteOnlyTwins } from "../declare/write-only";
import { checkDestroy, planDestroy, planResource } from "../plan/plan";
import { protectionAttributes, warnOfForcedLoss } from "../plan/protection";
import { throwIfUpdateIsRefused } from "../plan/refusals";
import { withApi } from "../provider/boundary";
import type { PlatformProvider } from "../provider/platform";
import { recordTenant, requireSameTenant } from "../provider/tenant";
import { tagAttributes } from "../tags/tags";
import { retryWhileInUse } from "../write/in-use";
import { withLock } from "../write/locks";
import { withRetries } from "../write/retries";

type Result = Promise<Partial<Values> | null>;

/** The steps in which the kinds differ. */
export interface Lifecycle extends Pick<AnyResource<PlatformProvider>, "list" | "parseImportId"> {
  create(input: Values, context: Applying): Result;
  read(prior: Values, context: Reading<Schema>): Result;
  update(change: Change<Schema>, context: Applying): Result;
  delete(prior: Values, context: Writing<Schema>): Promise<void>;
}

export function resourceOf(type: ResourceType, lifecycle: Lifecycle): AnyResource<PlatformProvider> {
  /** Gives a step the API and its limits, and holds the parent's lock. */
  function perform<C extends ResourceContext<Schema, PlatformProvider>, T>(
    verb: Verb | "read",
    known: Values,
    context: C,
    step: (context: C & Writing<Schema>) => Promise<T>,
  ): Promise<T> {
    return withApi(context, { type, verb, known }, async (opened) => {
      if (verb === "create") recordTenant(type, context.privateState, opened.api);
      else requireSameTenant(type, known, context.privateState, opened.api);
      const limit = (fallback?: Duration) =>
        waitLimit(type.timeouts, verb === "read" ? "update" : verb, known, fallback);
      const work = () => step({ importing: false, ...opened, limit, api: withRetries(opened.api, type, known, limit) });
      const parent = verb !== "read" && type.lock && textIn(known, type.lock);
      const locked = () => (parent ? withLock(parent, context, work) : work());
      // The lock is let go between tries, since what uses the object may be a sibling that is waiting for it.
      const result = await (verb === "delete" ? retryWhileInUse(type, context, limit("24h"), locked) : locked());
      // Older state learns its tenant once its object has been found there.
      if (result) recordTenant(type, context.privateState, opened.api);
      return result;
    });
  }

  return resource<Schema, PlatformProvider>({
    ...lifecycle,
    doc: type.doc,
    notes: type.notes,
    attributes: {
      ...type.attributes,
      ...(type.tags && tagAttributes(type.tags)),
      ...protectionAttributes(type),
      ...(type.timeouts && { timeouts: timeoutsBlock(type.timeouts) }),
    },
    version: type.version ?? 1,
    identity: type.identity.length > 0 ? type.identity : undefined,
    upgrade(stored, version) {
      const upgraded = type.upgrade?.(stored, version) ?? stored;
      return { ...upgraded, tags_all: upgraded.tags_all ?? upgraded.tags ?? {} };
    },
    validate(config, report) {
      checkWriteOnlyTwins(type.attributes, config, report);
      type.validate?.(config, report);
    },
    plan: (draft, context) => planResource(type, draft, context),
    planDestroy: (prior, report) => planDestroy(type, prior, report),
    create: (input, context) =>
      perform("create", input, context, (creating) => lifecycle.create(input, creating)).then(
        asValues,
        (error: unknown) => {
          // The object is tainted, and protecting it would keep the next apply from replacing it.
          if (type.protection) context.unset("deletion_protection");
          throw error;
        },
      ),
    async read(prior, context) {
      const unknown = context.provider.platform.unknownSettings;
      if (unknown.length === 0 || context.importing) {
        return perform("read", prior, context, (reading) => lifecycle.read(prior, reading));
      }
      context.warn(
        "Not refreshed: the provider's settings are not known yet",
        `${unknown.join(" and ")} will only be known during apply, so this plan works from the stored state.`,
      );
      return prior;
    },
    async update(change, context) {
      throwIfUpdateIsRefused(context.privateState);
      const known = { ...change.prior, ...change.input, id: textIn(change.prior, "id") };
      return perform("update", known, context, (updating) => lifecycle.update(change, updating)).then(asValues);
    },
    async delete(prior, context) {
      checkDestroy(type, prior, () => {});
      await perform("delete", prior, context, async (deleting) => {
        await lifecycle.delete(prior, deleting);
        warnOfForcedLoss(type, prior, deleting);
      });
    },
  });
}

const asValues = (state: Partial<Values> | null) => state && withoutUndefined(state);

// The config applies that `apply_gateway_changes` runs. Changes that are made at about the same time share one.

import { ApiError, interrupted } from "../../api/api-error";
import { waitFor } from "../../api/change";
import { idKey } from "../../api/ids";
import { limitFor, type PlatformProvider, perRun, withApi, withLock, withRetries } from "../../engine";
import type { Context, Schema } from "../../framework";
import { sleep } from "../../runtime/abort";
import { applicationGateway } from "./gateway";
import { awaitsSuccessor } from "./replacements";
import { configApplyPatience, sendConfig } from "./send-config";

type Caller = Context<Schema, PlatformProvider>;

/** Terraform starts the changes that are ready together a moment apart. */
const GATHER_MS = 200;
/** A write that is slower than this gets a later config apply. */
const LONGEST_GATHER_MS = 5000;
const LIMIT = {
  ...limitFor("", null, configApplyPatience.timeouts.update),
  label: configApplyPatience.timeouts.update,
};

interface Queue {
  /** How many writes to the gateway's parts are going on. */
  writes: number;
  /** The config apply that has not been sent yet, and so will include whatever is stored now. */
  next?: Promise<void>;
  /** Whether one of those who wait for it cannot leave it to the end of a replacement. */
  isUrgent?: boolean;
}

const queues = perRun(() => new Map<string, Queue>());

function queueOf(id: string, { provider }: Caller): Queue {
  const queue = queues(provider).get(idKey(id)) ?? { writes: 0 };
  queues(provider).set(idKey(id), queue);
  return queue;
}

const oneAtATime = <T>(id: string, caller: Caller, work: () => Promise<T>) =>
  withLock(`config apply ${idKey(id)}`, caller, work);

/** Has the next config apply wait a little for this write, so that it can be shared. */
export function asWrite<T>(id: string, caller: Caller, write: () => Promise<T>): Promise<T> {
  const queue = queueOf(id, caller);
  queue.writes++;
  return write().finally(() => queue.writes--);
}

async function gather(queue: Queue, signal: AbortSignal): Promise<void> {
  for (let waited = GATHER_MS; ; waited += GATHER_MS) {
    await sleep(GATHER_MS, signal).catch(() => Promise.reject(interrupted(false)));
    if (queue.writes === 0 || waited >= LONGEST_GATHER_MS) return;
  }
}

/**
 * Resolves once the gateway serves all that it has stored by now. `summary` heads the error.
 * If a replacement is half done by then, the config apply is left to its create, unless this one is urgent.
 */
export function putInUse(id: string, caller: Caller, summary: string, { isUrgent = false } = {}): Promise<void> {
  const queue = queueOf(id, caller);
  return withApi(caller, summary, ({ api }) => {
    queue.isUrgent ||= isUrgent;
    queue.next ??= oneAtATime(id, caller, async () => {
      let cannotWait: boolean | undefined;
      await gather(queue, caller.signal).finally(() => {
        cannotWait = queue.isUrgent;
        queue.next = queue.isUrgent = undefined;
      });
      const gateway = await applicationGateway.find(api, { id });
      if (!gateway || gateway.status === "deleting") return;
      if (!cannotWait && awaitsSuccessor(id, caller)) return;
      if (gateway.status === "error") throw new ApiError(`The status of the gateway "${gateway.name}" is error.`);
      await sendConfig(
        withRetries(api, configApplyPatience, {}, () => LIMIT),
        id,
        LIMIT,
      );
    });
    return queue.next;
  });
}

/** For a write that the platform refuses during a config apply, whoever sent that. */
export const betweenApplies = <T>(id: string, caller: Caller, write: () => Promise<T>): Promise<T> =>
  oneAtATime(id, caller, async () => {
    await withApi(caller, `Cannot change the application gateway ${id}`, ({ api }) =>
      waitFor(
        api,
        LIMIT,
        "a config apply to end",
        (bounded) => applicationGateway.find(bounded, { id }),
        (gateway) => gateway?.shown.config_status !== "applying",
      ),
    );
    return asWrite(id, caller, write);
  });

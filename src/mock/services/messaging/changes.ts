import * as v from "valibot";
import type { Call, Wire } from "../../http/call";
import { write } from "../../http/write";
import type { Store } from "../../kind/store";
import { newUuid } from "../../platform/random";
import { Refusal, wrongState } from "../../platform/refusal";
import { noContent, type Reply } from "../../platform/reply";
import { timestamp } from "../../platform/tenant";
import type { Work } from "../../platform/work";
import { checkRunning } from "../managed/shared";
import type { Broker, BrokerObject } from "./records";
import { settings } from "./settings";

export const refused = (code: string, message: string) => new Refusal(409, code, message);

export function progressWire({ status, failureReason, operationId, createdAt, updatedAt = createdAt }: BrokerObject) {
  const reason = failureReason || (status === "error" ? "BROKER_REFUSED" : undefined);
  const failureMessage = reason && `the broker did not make the change (${reason})`;
  return { status, failureReason: reason, failureMessage, operationId, createdAt, updatedAt };
}

export const failurePatch = { failureReason: v.optional(v.string()) };

export function checkWritable(broker: Broker, object?: BrokerObject): void {
  checkRunning(broker, wrongState);
  if (broker.beforeObjects) throw refused("CAPABILITY_ABSENT", "this instance is too old to manage its objects");
  if (broker.rotating) throw refused("ROTATION_IN_PROGRESS", "the instance's credentials are being rotated");
  if (object?.status === "pending" || object?.status === "deleting") {
    throw refused("OPERATION_IN_PROGRESS", `${object.name} is being changed`);
  }
}

/** A failed change leaves the object in place: in "error" if the broker never had it, otherwise as it was. */
function brokerWork<T extends BrokerObject>(
  { tenant }: Call,
  store: Store<T>,
  { broker, object, action, apply }: { broker: Broker; object: T; action: string; apply?(): void },
): Work<T> {
  const wasReady = object.status === "ready";
  const overlaps = broker.changesUnderWay > 0 && settings.of(tenant).messagingOverlap === "fail";
  function end(failureReason?: string): void {
    broker.changesUnderWay--;
    const status = failureReason && !wasReady ? "error" : "ready";
    Object.assign(object, { status, failureReason, operationId: undefined, updatedAt: timestamp(tenant.settings) });
    if (!failureReason) apply?.();
  }
  const operationId = newUuid(tenant.settings);
  return {
    type: store.type,
    action,
    operationId,
    target: object,
    start() {
      broker.changesUnderWay++;
      Object.assign(object, { status: action === "delete" ? "deleting" : "pending", operationId });
      return {
        subject: object,
        land: () => end(overlaps ? "IN_FLIGHT" : undefined),
        undo: () => end(settings.of(tenant).messagingFailureReason),
      };
    },
  };
}

/** Answers a create or an update of an object that is already stored. */
export function answerWrite<T extends BrokerObject>(
  call: Call,
  store: Store<T>,
  { wire, ...change }: { broker: Broker; object: T; wire: Wire<T>; apply?(): void },
): Reply {
  return write(call, brokerWork(call, store, { ...change, action: "write" }), { mode: "status", wire, status: 202 });
}

export function answerDelete<T extends BrokerObject>(call: Call, store: Store<T>, broker: Broker, object: T): Reply {
  const apply = () => store.remove(call.tenant, object);
  if (object.status === "error") {
    apply();
    return noContent();
  }
  const work = brokerWork(call, store, { broker, object, action: "delete", apply });
  const reply = () => ({ operationId: work.operationId, status: "deleting" });
  return write(call, work, { mode: "status", status: 202, reply });
}

import type { Stored } from "../platform/record";
import { orRefusal, Refusal } from "../platform/refusal";
import { json, noContent, type Reply } from "../platform/reply";
import { doAtOnce, type Work } from "../platform/work";
import { type Call, show, type Wire } from "./call";

export interface WriteOptions<T> {
  /**
   * - "sync": it is done when it answers. This is the default.
   * - "operation": it answers 202 with an operation.
   * - "status": it answers at once with the object, whose status moves on after `operationTime`. An operation that
   *   the reply does not name does the work, so operation faults and `/settle` apply.
   */
  mode?: "sync" | "operation" | "status";
  /** Without it, the answer has no body. */
  wire?: Wire<T>;
  /** In place of 201 for a create, 200 for another write, and 204 without a body. An operation always gets 202. */
  status?: number;
  /** The body, if it is not just the object. In "operation" mode it is added to the 202. Undefined means no body. */
  reply?(shown: object, record: T, call: Call): object | undefined;
}

function objectReply<T extends Stored>(call: Call, work: Work<T>, subject: T, options: WriteOptions<T>): Reply {
  const shown = options.wire?.(subject, call.spell, call.tenant);
  const body = options.reply ? options.reply(shown ?? {}, subject, call) : shown;
  if (!body) return { ...noContent(), status: options.status ?? 204 };
  return json(body, options.status ?? (work.target ? 200 : 201));
}

function operationReply<T extends Stored>(call: Call, work: Work<T>, { wire, reply }: WriteOptions<T>): Reply {
  const { cloud, tenant } = call;
  const { refusalStyle, directReplies, omitOperationIds } = cloud.settings;
  // A write with a fixed operation ID never answers directly.
  if (directReplies && !work.operationId) {
    const subject = doAtOnce(work);
    return wire && work.action !== "delete" ? show(call, subject, wire, work.target ? 200 : 201) : noContent();
  }
  const steps = orRefusal(() => work.start());
  if (steps instanceof Refusal && (refusalStyle === "contract" ? !steps.options.late : refusalStyle === "reply")) {
    throw steps;
  }
  const subject = steps instanceof Refusal ? undefined : steps.subject;
  const extra = subject && reply?.(wire?.(subject, call.spell, tenant) ?? {}, subject, call);
  const { id } = cloud.operations.start(tenant, work, steps, cloud.faults.forOperation(call.request));
  const operationId = omitOperationIds ? undefined : id;
  return json({ operationId, status: "pending", resourceType: work.type.name, ...extra }, 202);
}

export const grantedByPolicy = () =>
  new Refusal(403, "policy_granted_not_supported", "a key that is granted by policy cannot do this");

/** Starts a write, and answers it. */
export function write<T extends Stored>(call: Call, work: Work<T>, options: WriteOptions<T>): Reply {
  const startsCommand = (options.mode ?? "sync") !== "sync";
  if (startsCommand && call.cloud.settings.keyGrantedByPolicy && !call.tokenExpiresAt) throw grantedByPolicy();
  if (options.mode === "operation") return operationReply(call, work, options);
  if (options.mode !== "status") return objectReply(call, work, doAtOnce(work), options);
  const steps = work.start();
  const reply = objectReply(call, work, steps.subject, options);
  call.cloud.operations.start(call.tenant, work, steps, call.cloud.faults.forOperation(call.request));
  return reply;
}

/** Answers a write with an operation. `wire` serves the `directReplies` setting. */
export const accept = <T extends Stored>(call: Call, work: Work<T>, wire?: Wire<T>) =>
  write(call, work, { mode: "operation", wire });

import { validateHeaderName, validateHeaderValue } from "node:http";
import * as v from "valibot";
import { frozenCopy } from "./lag";
import { milliseconds, parse, wholeNumber } from "./refusal";
import { passes, pattern, requestPattern } from "./request-pattern";
import type { Tenant } from "./tenant";

const count = (min: number) => wholeNumber(min, Number.MAX_SAFE_INTEGER);
const flag = v.optional(v.boolean(), false);
const status = (fallback: number) => v.optional(wholeNumber(200, 599), fallback);
const headerText = (validate: (text: string) => void) =>
  v.pipe(
    v.string(),
    v.check((text) => passes(() => validate(text)), "cannot go in an HTTP header"),
  );
const headerValue = headerText((text) => validateHeaderValue("x", text));

const matching = {
  ...requestPattern,
  times: v.optional(v.union([count(1), v.literal("always")], 'must be a whole number from 1, or "always"'), 1),
  skip: v.optional(count(0), 0),
};

const fault = <const Kind extends string, Entries extends v.ObjectEntries>(kind: Kind, entries: Entries) =>
  v.strictObject({ kind: v.literal(kind), ...matching, ...entries });
const replyFault = <const Kind extends string, Entries extends v.ObjectEntries>(kind: Kind, entries: Entries) =>
  fault(kind, { afterEffect: flag, ...entries });

const REPLY_FAULTS = [
  replyFault("status", {
    status: status(500),
    body: v.optional(v.unknown()),
    headers: v.optional(v.record(headerText(validateHeaderName), headerValue), {}),
  }),
  replyFault("rateLimit", {
    shape: v.optional(v.picklist(["gateway", "service", "header"]), "gateway"),
    retryAfter: v.optional(v.nullable(v.pipe(v.number(), v.minValue(0))), 1),
    cap: v.optional(v.string()),
  }),
  replyFault("html", { status: status(502) }),
  replyFault("oversized", { status: status(200), bytes: v.optional(count(1), 256 * 2 ** 20) }),
  replyFault("oddDetails", { status: status(400), details: v.optional(v.unknown(), "not an object"), nested: flag }),
  replyFault("routing404", { code: v.optional(v.string(), "PATH_NOT_ROUTED") }),
  replyFault("reset", {}),
  replyFault("hang", {}),
  replyFault("delay", { ms: milliseconds }),
  fault("editReply", {
    drop: v.optional(v.array(v.string()), []),
    rename: v.optional(v.record(v.string(), v.string()), {}),
    set: v.optional(v.record(v.string(), v.unknown()), {}),
  }),
  replyFault("redirect", { url: headerValue, status: v.optional(v.picklist([301, 302, 303, 307, 308]), 307) }),
] as const;

const LIST_FAULTS = [fault("loopMarker", {}), fault("cutList", { rows: v.optional(count(0), 1) })] as const;

const READ_FAULTS = [fault("staleRead", { after: v.optional(pattern) })] as const;

export const OPERATION_ENDINGS = [
  fault("failOperation", {
    error: v.optional(v.string(), "the workflow failed (injected fault)"),
    errorCode: v.optional(v.string()),
    leaveBehind: flag,
  }),
  fault("cancelOperation", { afterEffect: flag }),
  fault("omitResourceId", {}),
] as const;

const OPERATION_FAULTS = [
  ...OPERATION_ENDINGS,
  fault("holdOperation", { afterEffect: flag }),
  fault("slowOperation", { ms: milliseconds }),
] as const;

const faultSchema = v.variant("kind", [...REPLY_FAULTS, ...LIST_FAULTS, ...READ_FAULTS, ...OPERATION_FAULTS]);

type Fault = v.InferOutput<typeof faultSchema>;
export type ReplyFault = v.InferOutput<(typeof REPLY_FAULTS)[number]>;
export type ListFault = v.InferOutput<(typeof LIST_FAULTS)[number]>;
export type OperationFault = v.InferOutput<(typeof OPERATION_FAULTS)[number]>;

/** A fault that has fired is noted on the request. */
interface Target {
  method: string;
  path: string;
  faults?: string[];
}

interface Armed {
  fault: Fault;
  pattern: RegExp;
  matched: number;
  fired: number;
  /** For `staleRead`: the tenant as it was before the last write. */
  before?: Tenant;
}

type Family<Member extends Fault> = readonly { entries: { kind: { literal: Member["kind"] } } }[];

export function createFaults() {
  let armed: Armed[] = [];
  /** Those that can still fire. */
  const live = new Set<Armed>();

  // Each family is drawn where it can take effect, so that a poll never uses up a fault meant for an operation.
  function draw<Member extends Fault>(family: Family<Member>, request: Target, isReady?: (entry: Armed) => boolean) {
    const inFamily = (fault: Fault): fault is Member =>
      family.some(({ entries }) => entries.kind.literal === fault.kind);
    for (const entry of live) {
      const { fault, before } = entry;
      if (!inFamily(fault) || (fault.method ?? request.method) !== request.method || isReady?.(entry) === false)
        continue;
      if (!entry.pattern.test(request.path) || ++entry.matched <= fault.skip) continue;
      if (++entry.fired === fault.times) {
        live.delete(entry);
        entry.before = undefined;
      }
      request.faults = [...(request.faults ?? []), fault.kind];
      return { fault, before };
    }
  }

  return {
    /** Arms all or none. */
    add(input: unknown): void {
      const faults = Array.isArray(input) ? parse(v.array(faultSchema), input) : [parse(faultSchema, input)];
      for (const fault of faults) {
        const entry = { fault, pattern: new RegExp(fault.path ?? ""), matched: 0, fired: 0 };
        armed.push(entry);
        live.add(entry);
      }
    },
    list: () => armed.map(({ fault, fired }) => ({ ...fault, fired })),
    clear(): void {
      armed = [];
      live.clear();
    },
    forReply: (request: Target) => draw<ReplyFault>(REPLY_FAULTS, request)?.fault,
    forList: (request: Target) => draw<ListFault>(LIST_FAULTS, request)?.fault,
    forOperation: (request: Target) => draw<OperationFault>(OPERATION_FAULTS, request)?.fault,

    /** Runs before each write, so that `staleRead` has something to show. */
    noteWrite(path: string, tenant: Tenant): void {
      for (const entry of live) {
        const { fault } = entry;
        if (fault.kind === "staleRead" && new RegExp(fault.after ?? "").test(path)) entry.before = frozenCopy(tenant);
      }
    },
    staleTenant: (request: Target, tenant: Tenant) =>
      draw(READ_FAULTS, request, ({ before }) => before?.id === tenant.id)?.before,
  };
}

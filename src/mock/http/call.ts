import type { Cloud } from "../cloud";
import type { Spell } from "../platform/ids";
import { orRefusal } from "../platform/operations";
import type { Stored } from "../platform/records";
import { invalid, Refusal } from "../platform/refusal";
import type { Tenant } from "../platform/tenant";
import { doAtOnce, type Work } from "../platform/work";
import type { LoggedRequest } from "./request-log";

/** An authenticated request to the API. */
export interface Call {
  cloud: Cloud;
  tenant: Tenant;
  request: LoggedRequest;
  body: unknown;
  query: Partial<Record<string, string>>;
  /** The path's `:id` and `:childId`. */
  id: string;
  childId: string;
  spell: Spell;
  tokenExpiresAt?: number;
  hangUp(): AbortSignal;
}

/** By "METHOD /path". */
export type Routes = Record<string, (call: Call) => Response>;
export type Wire<T> = (record: T, spell: Spell, tenant: Tenant) => object;

export const noContent = () => new Response(null, { status: 204 });

export function show<T>({ spell, tenant }: Call, record: T, wire: Wire<T>, status = 200): Response {
  return Response.json(wire(record, spell, tenant), { status });
}

/** Answers a slow write. `wire` serves the `directReplies` setting. */
export function accept<T extends Stored>(call: Call, work: Work<T>, wire?: Wire<T>): Response {
  const { cloud, tenant } = call;
  const { refusalStyle, directReplies } = cloud.settings;
  // An instance resize, the one write with a fixed operation ID, never answers directly.
  if (directReplies && !work.operationId) {
    const subject = doAtOnce(work);
    return wire ? show(call, subject, wire, work.target ? 200 : 201) : noContent();
  }
  const steps = orRefusal(work, ({ start }) => start());
  if (steps instanceof Refusal && (refusalStyle === "contract" ? !steps.options.late : refusalStyle === "reply")) {
    throw steps;
  }
  const operation = cloud.operations.start(tenant, work, steps, cloud.faults.forOperation(call.request));
  return Response.json({ operationId: operation.id, status: "pending", resourceType: work.type.name }, { status: 202 });
}

// Markers hold characters that a client has to escape, and survive the deletion of the item that they follow.
const markerAfter = (position: number) => `after+${position}/=`;

function readPage({ marker, limit }: Call["query"]): { after: number; limit: number } {
  const after = marker ? Number(/^after\+(\d+)\/=$/.exec(marker)?.[1]) : 0;
  if (Number.isNaN(after)) throw invalid("marker", "is not a marker that this list gave");
  if (limit !== undefined && !/^[1-9]\d*$/.test(limit)) throw invalid("limit", "must be a whole number from 1");
  return { after, limit: Number(limit ?? Infinity) };
}

export function list<T extends object>(call: Call, key: string, items: Iterable<T>, wire: Wire<T>): Response {
  const { pageSize } = call.cloud.settings;
  const all = [...items];
  let page = all;
  let nextMarker: string | undefined;
  if (pageSize !== null) {
    const { after, limit } = readPage(call.query);
    const positions = all.map((item, index) => ("position" in item ? Number(item.position) : index + 1));
    const start = positions.findLastIndex((position) => position <= after) + 1;
    const end = start + Math.min(pageSize, limit);
    page = all.slice(start, end);
    if (end < all.length) nextMarker = markerAfter(positions[end - 1] ?? 0);
  }
  if (call.cloud.faults.forPage(call.request)) nextMarker = call.query.marker || markerAfter(0);
  const shown = page.map((item) => wire(item, call.spell, call.tenant));
  return Response.json({ [key]: shown, totalCount: all.length, nextMarker });
}

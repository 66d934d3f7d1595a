import { setMaxListeners } from "node:events";
import type { IncomingHttpHeaders } from "node:http";
import { Readable } from "node:stream";
import { sleep } from "../runtime/abort";
import { createCloud } from "./cloud";
import { answerApi } from "./http/api";
import type { Arrival } from "./http/call";
import { editedReply, faultyReply } from "./http/faulty-reply";
import { isForm, parseJson } from "./http/request-body";
import type { LoggedRequest } from "./http/request-log";
import { answerUpload, UPLOADS } from "./http/uploads";
import { publicId } from "./platform/ids";
import { nested, Refusal } from "./platform/refusal";
import { json, type Reply } from "./platform/reply";
import type { SettingsInput } from "./platform/settings";
import { type Registry, register } from "./registry";
import * as services from "./services/index";

export type { Reply };

export interface MockRequest {
  method: string;
  /** A whole URL. Its path starts with `/api` or `/_mock`, unless the API gave it for an upload. */
  url: string;
  /** Names may have any letter case. */
  headers?: IncomingHttpHeaders;
  /** Only an upload may be a stream. */
  body?: string | Uint8Array | Readable;
  /** Aborts when the client hangs up, which ends an event stream. */
  signal?: AbortSignal;
}

/** With "reset" the connection breaks, and with "hang" no answer ever comes. */
export type Answer = Reply | "reset" | "hang";

export const ALL_SERVICES = register(Object.values(services));

const decoder = new TextDecoder();
const textOf = (body: MockRequest["body"]) =>
  typeof body === "string" ? body : body instanceof Uint8Array ? decoder.decode(body) : "";
const streamOf = (body: string | Uint8Array | Readable) =>
  body instanceof Readable ? body : Readable.from(Buffer.from(body));

function parseBody(text: string, headers: IncomingHttpHeaders): unknown {
  return isForm(headers) && !text.startsWith("{") ? Object.fromEntries(new URLSearchParams(text)) : parseJson(text);
}

/**
 * The mock without a socket. It uses the global timers and `Date.now`, so it also runs under a fake clock.
 * Without `uploadOrigin`, upload URLs have the origin of the request that asked for them.
 */
export function createMock(
  settings: SettingsInput = {},
  { registry = ALL_SERVICES, uploadOrigin }: { registry?: Registry; uploadOrigin?: string } = {},
) {
  let cloud = createCloud(settings, registry);
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const pause = (ms: number) => (ms > 0 ? sleep(ms, closing.signal) : undefined);

  function reset(): void {
    cloud.stop();
    cloud = createCloud(settings, registry);
  }

  async function answerControl(method: string, path: string, query: Record<string, string>, text: string) {
    const match = registry.control.match(method, path);
    if (!match) return json({ error: `${method} ${path} is no control route` }, 400);
    try {
      return await match.handler({ cloud, path, params: match.params, query, body: parseJson(text), reset });
    } catch (error) {
      return error instanceof Refusal ? json({ error: error.message }, 400) : json({ error: String(error) }, 500);
    }
  }

  async function carryOut(arrival: Arrival, upload?: Readable): Promise<Reply> {
    try {
      return upload ? await answerUpload(registry.uploads, arrival, upload) : answerApi(registry.api, arrival);
    } catch (error) {
      return (error instanceof Refusal ? error : nested(500, "MOCK_BUG", String(error))).toReply();
    }
  }

  // This uses the arrival's cloud, since a request that is under way during a reset must not reach the new state.
  async function answerWithFaults(arrival: Arrival, upload?: Readable): Promise<Answer> {
    const fault = arrival.cloud.faults.forReply(arrival.request);
    await pause(arrival.cloud.settings.latency);
    if (!fault) return carryOut(arrival, upload);
    if (fault.kind === "editReply") return editedReply(await carryOut(arrival, upload), fault);
    const reply = fault.afterEffect ? await carryOut(arrival, upload) : undefined;
    if (fault.kind === "delay") {
      await pause(fault.ms);
      return reply ?? carryOut(arrival, upload);
    }
    if (typeof reply?.body === "object") await reply.body.cancel();
    return faultyReply(fault);
  }

  async function answer({ method, url, headers: given = {}, body = "", signal }: MockRequest): Promise<Answer> {
    const { pathname: path, search, searchParams, origin } = new URL(url);
    const query = search ? Object.fromEntries(searchParams) : {};
    if (/^\/_mock(\/|$)/.test(path)) return answerControl(method, path, query, textOf(body));

    const headers = Object.fromEntries(Object.entries(given).map(([name, value]) => [name.toLowerCase(), value]));
    const upload = path.startsWith(`${UPLOADS}/`) ? streamOf(body) : undefined;
    const text = upload ? "" : textOf(body);
    const request: LoggedRequest = {
      method,
      path,
      query,
      headers,
      body: parseBody(text, headers),
      status: null,
      time: Date.now(),
    };
    cloud.requests.add(request, text.length + url.length + JSON.stringify(headers).length);
    const arrival = { cloud, request, origin, uploadOrigin: uploadOrigin ?? origin, hangUp: signal };
    const result = await answerWithFaults(arrival, upload);
    if (typeof result !== "string") request.status = result.status;
    return result;
  }

  return {
    apiKey: cloud.home.apiKey,
    /** The home tenant's public ID. */
    tenantId: publicId("ten", cloud.home.id),
    answer,
    /** Stops every timer. Requests that are still waiting reject. */
    close(): void {
      closing.abort();
      cloud.stop();
    },
  };
}

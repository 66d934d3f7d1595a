import { setMaxListeners } from "node:events";
import type { IncomingHttpHeaders } from "node:http";
import { sleep } from "../runtime/abort";
import { createCloud } from "./cloud";
import { createControl } from "./control/control";
import { createApi } from "./http/api";
import { faultyReply } from "./http/faulty-reply";
import { isForm, parseJson } from "./http/request-body";
import type { LoggedRequest } from "./http/request-log";
import { publicId } from "./platform/ids";
import type { SettingsInput } from "./platform/settings";

export interface MockRequest {
  method: string;
  /** A whole URL. Its path starts with `/api` or `/_mock`. */
  url: string;
  /** Names may have any letter case. */
  headers?: IncomingHttpHeaders;
  body?: string;
  /** Aborts when the client hangs up, which ends an event stream. */
  signal?: AbortSignal;
}

export interface Reply {
  status: number;
  /** Names are in lower case. */
  headers: Record<string, string>;
  /** Only the event stream and an `oversized` fault give a stream. */
  body: string | ReadableStream<Uint8Array>;
}

/** With "reset" the connection breaks, and with "hang" no answer ever comes. */
export type Answer = Reply | "reset" | "hang";

/** The mock without a socket. It uses the global timers and `Date.now`, so it also runs under a fake clock. */
export function createMock(settings: SettingsInput = {}) {
  let cloud = createCloud(settings);
  const api = createApi();
  const control = createControl();
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const pause = (ms: number) => (ms > 0 ? sleep(ms, closing.signal) : undefined);

  function reset(): void {
    cloud.stop();
    cloud = createCloud(settings);
  }

  async function answerApi(raw: Request, request: LoggedRequest, origin: string) {
    // A request that is under way during a reset must not reach the new state.
    const env = { cloud, request, origin };
    const fault = cloud.faults.forReply(request);
    await pause(cloud.settings.latency);
    if (!fault) return api.fetch(raw, env);
    const response = fault.afterEffect ? await api.fetch(raw, env) : undefined;
    if (fault.kind === "delay") {
      await pause(fault.ms);
      return response ?? api.fetch(raw, env);
    }
    await response?.body?.cancel();
    return faultyReply(fault);
  }

  async function toReply(response: Response, isStream = false): Promise<Reply> {
    const headers = Object.fromEntries(response.headers);
    const stream = isStream || headers["content-type"] === "text/event-stream" ? response.body : null;
    return { status: response.status, headers, body: stream ?? (await response.text()) };
  }

  async function answer({ method, url, headers: given = {}, body = "", signal }: MockRequest): Promise<Answer> {
    const { pathname, searchParams, origin } = new URL(url);
    const raw = new Request(url, { method, signal: pathname.endsWith("/events") ? signal : undefined });
    if (/^\/_mock(\/|$)/.test(pathname))
      return toReply(await control.fetch(raw, { cloud, reset, body: parseJson(body) }));

    const headers = Object.fromEntries(Object.entries(given).map(([name, value]) => [name.toLowerCase(), value]));
    const request: LoggedRequest = {
      method,
      path: pathname,
      query: Object.fromEntries(searchParams),
      headers,
      body: isForm(headers) && !body.startsWith("{") ? Object.fromEntries(new URLSearchParams(body)) : parseJson(body),
      status: null,
      time: Date.now(),
    };
    cloud.requests.add(request, body.length + url.length + JSON.stringify(headers).length);
    const response = await answerApi(raw, request, origin);
    if (typeof response === "string") return response;
    request.status = response.status;
    return toReply(response, request.faults?.includes("oversized"));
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

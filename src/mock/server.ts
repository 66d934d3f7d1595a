import { once, setMaxListeners } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { getRequestListener } from "@hono/node-server";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { createCloud } from "./cloud";
import { createControl } from "./control/control";
import { createApi } from "./http/api";
import { faultyReply } from "./http/faulty-reply";
import { isForm, MAX_BODY_BYTES, parseJson, readText } from "./http/request-body";
import type { LoggedRequest } from "./http/request-log";
import { publicId } from "./platform/ids";
import { nested } from "./platform/refusal";
import type { SettingsInput } from "./platform/settings";

export type MockOptions = SettingsInput & { port?: number };

export interface Mock {
  endpoint: string;
  controlUrl: string;
  apiKey: string;
  /** The home tenant's public ID. */
  tenantId: string;
  close(): Promise<void>;
}

export async function startMock({ port = 0, ...settings }: MockOptions = {}): Promise<Mock> {
  let cloud = createCloud(settings);
  const api = createApi();
  const control = createControl();
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const pause = (ms: number) => (ms > 0 ? sleep(ms, undefined, { signal: closing.signal }) : undefined);

  function reset(): void {
    cloud.stop();
    cloud = createCloud(settings);
  }

  async function answerApi(raw: Request, incoming: IncomingMessage, request: LoggedRequest) {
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
    return faultyReply(fault, incoming.socket);
  }

  async function answer(raw: Request, incoming: IncomingMessage): Promise<Response | undefined> {
    const text = await readText(incoming);
    if (text === undefined)
      return nested(413, "INVALID_REQUEST", `the body is over ${MAX_BODY_BYTES} bytes`).toResponse();
    const { pathname, searchParams } = new URL(raw.url);
    if (/^\/_mock(\/|$)/.test(pathname)) return control.fetch(raw, { cloud, reset, body: parseJson(text) });

    const { headers } = incoming;
    const request: LoggedRequest = {
      method: raw.method,
      path: pathname,
      query: Object.fromEntries(searchParams),
      headers,
      body: isForm(headers) && !text.startsWith("{") ? Object.fromEntries(new URLSearchParams(text)) : parseJson(text),
      status: null,
      time: Date.now(),
    };
    cloud.requests.add(request, text.length + raw.url.length + incoming.rawHeaders.join("").length);
    const response = await answerApi(raw, incoming, request);
    request.status = response?.status ?? null;
    return response;
  }

  const listener = getRequestListener(
    async (raw, { incoming }) => (await answer(raw, incoming as IncomingMessage)) ?? RESPONSE_ALREADY_SENT,
    { overrideGlobalObjects: false },
  );
  // Idle connections stay open: closing one races with its reuse, which would be a fault that nobody asked for.
  const server = createServer({ keepAliveTimeout: 0 }, listener);
  await once(server.listen({ port, host: "127.0.0.1", backlog: 4096 }), "listening");
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  return {
    endpoint: `${origin}/api`,
    controlUrl: `${origin}/_mock`,
    apiKey: cloud.home.apiKey,
    tenantId: publicId("ten", cloud.home.id),
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      closing.abort();
      cloud.stop();
      await closed;
    },
  };
}

import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { MAX_BODY_BYTES, readText } from "./http/request-body";
import { createMock } from "./mock";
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

/** Serves `createMock` over HTTP on loopback. */
export async function startMock({ port = 0, ...settings }: MockOptions = {}): Promise<Mock> {
  const mock = createMock(settings);

  async function respond({ method, url, signal }: Request, incoming: IncomingMessage): Promise<Response> {
    const body = await readText(incoming);
    if (body === undefined)
      return nested(413, "INVALID_REQUEST", `the body is over ${MAX_BODY_BYTES} bytes`).toResponse();
    const answer = await mock.answer({ method, url, headers: incoming.headers, body, signal });
    if (answer === "reset" && !incoming.socket.destroyed) incoming.socket.resetAndDestroy();
    return typeof answer === "string" ? RESPONSE_ALREADY_SENT : new Response(answer.body || null, answer);
  }

  const listener = getRequestListener((raw, { incoming }) => respond(raw, incoming as IncomingMessage), {
    overrideGlobalObjects: false,
  });
  // Idle connections stay open: closing one races with its reuse, which would be a fault that nobody asked for.
  const server = createServer({ keepAliveTimeout: 0 }, listener);
  await once(server.listen({ port, host: "127.0.0.1", backlog: 4096 }), "listening");
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  return {
    endpoint: `${origin}/api`,
    controlUrl: `${origin}/_mock`,
    apiKey: mock.apiKey,
    tenantId: mock.tenantId,
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      mock.close();
      await closed;
    },
  };
}

import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { finished } from "node:stream/promises";
import { getRequestListener } from "@hono/node-server";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { MAX_BODY_BYTES, readBody } from "./http/request-body";
import { UPLOADS } from "./http/uploads";
import { ALL_SERVICES, type Answer, createMock, type MockRequest } from "./mock";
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

/** One loopback origin, which serves either the uploads or everything else. */
async function listen(port: number, forUploads: boolean, answer: (request: MockRequest) => Promise<Answer>) {
  async function receive({ method, url, signal }: Request, incoming: IncomingMessage): Promise<Answer> {
    const body = forUploads ? incoming : await readBody(incoming);
    if (!body) return nested(413, "INVALID_REQUEST", `the body is over ${MAX_BODY_BYTES} bytes`).toReply();
    if (incoming.url?.startsWith(UPLOADS) !== forUploads) return nested(404, "NOT_FOUND", "not found").toReply();
    return answer({ method, url, headers: incoming.headers, body, signal });
  }

  async function respond(request: Request, incoming: IncomingMessage): Promise<Response> {
    const reply = await receive(request, incoming);
    // A refused upload is read to its end, so that the client gets the answer and no broken pipe.
    if (forUploads && typeof reply !== "string") await finished(incoming.resume()).catch(() => {});
    if (reply === "reset" && !incoming.socket.destroyed) incoming.socket.resetAndDestroy();
    return typeof reply === "string" ? RESPONSE_ALREADY_SENT : new Response(reply.body || null, reply);
  }

  const listener = getRequestListener((request, { incoming }) => respond(request, incoming as IncomingMessage), {
    overrideGlobalObjects: false,
  });
  // Idle connections stay open: closing one races with its reuse, which would be a fault that nobody asked for.
  const server = createServer({ keepAliveTimeout: 0 }, listener);
  await once(server.listen({ port, host: "127.0.0.1", backlog: 4096 }), "listening");
  return {
    origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      return closed;
    },
  };
}

/** Serves `createMock` over HTTP on loopback. */
export async function startMock({ port = 0, ...settings }: MockOptions = {}, registry = ALL_SERVICES): Promise<Mock> {
  const answer = (request: MockRequest): Promise<Answer> => mock.answer(request);
  // Bad settings must fail before anything listens.
  registry.readSettings(settings);
  const uploads = registry.uploads.routes.size > 0 ? await listen(0, true, answer) : undefined;
  const mock = createMock(settings, { registry, uploadOrigin: uploads?.origin });
  const api = await listen(port, false, answer).catch(async (error) => {
    await uploads?.close();
    throw error;
  });

  return {
    endpoint: `${api.origin}/api`,
    controlUrl: `${api.origin}/_mock`,
    apiKey: mock.apiKey,
    tenantId: mock.tenantId,
    async close() {
      const closed = Promise.all([api.close(), uploads?.close()]);
      mock.close();
      await closed;
    },
  };
}

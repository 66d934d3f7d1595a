import { once } from "node:events";
import { createServer, request as forward } from "node:http";
import { withMock } from "./rig";

/**
 * The mock behind a proxy that counts the requests that it passes on, and the bytes of their answers. The event stream
 * is not counted. `gateway.answer` may give a reply in place of the mock's.
 */
export const withGateway = (work) =>
  withMock(async (mock) => {
    const gateway = { requests: 0, bytes: 0, answer: (_url) => undefined };
    const server = createServer((request, response) => {
      const url = new URL(request.url, mock.env.FROSTMOLN_API_ENDPOINT);
      const isCounted = !url.pathname.endsWith("/events");
      const own = isCounted && gateway.answer(url);
      if (own) return response.writeHead(own.status, own.headers).end(own.body);
      if (isCounted) gateway.requests++;
      const passed = forward(url, { method: request.method, headers: request.headers }, (reply) => {
        if (isCounted) reply.on("data", ({ length }) => (gateway.bytes += length));
        reply.pipe(response.writeHead(reply.statusCode, reply.headers));
      });
      response.on("close", () => passed.destroy());
      request.pipe(passed.on("error", () => response.destroy()));
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    await mock.set({ operationTime: 0 });
    const env = { ...mock.env, FROSTMOLN_API_ENDPOINT: `http://127.0.0.1:${server.address().port}/api` };
    try {
      return await work({ ...mock, env }, gateway);
    } finally {
      server.close().closeAllConnections();
    }
  });

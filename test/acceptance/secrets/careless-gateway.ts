// Stands before the mock, notes the secrets in its replies, and spoils the replies in the ways that could leak one.
import { once } from "node:events";
import { createServer, request as forward } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { marksIn } from "./marks";

const JSON_TYPE = { "content-type": "application/json" };

/**
 * `faults.quote(method)` gives the status of a refusal that quotes the request's credential and body, or nothing.
 * With `faults.garble`, a reply that holds a marked value is cut short, or encoded twice.
 */
export async function carelessGateway(endpoint) {
  const gateway = { endpoint: "", issued: new Set(), faults: {} };

  async function answer(request, response) {
    const { method, url, headers } = request;
    const body = await text(request);
    const status = gateway.faults.quote?.(method, url);
    if (status) {
      const message = `cannot take ${headers["x-api-key"] ?? ""} ${headers.authorization ?? ""} ${body}`;
      return response.writeHead(status, JSON_TYPE).end(JSON.stringify({ code: "QUOTED", message }));
    }
    const [reply] = await once(forward(new URL(url, endpoint), { method, headers }).end(body), "response");
    if (!reply.headers["content-type"]?.includes("json")) {
      return reply.pipe(response.writeHead(reply.statusCode, reply.headers));
    }
    const json = await text(reply);
    for (const mark of marksIn(json)) gateway.issued.add(mark);
    const garbled = method === "GET" ? JSON.stringify(json) : json.slice(0, -1);
    // An operation that cannot be read would be waited for until its timeout.
    const isGarbled = gateway.faults.garble && marksIn(json).length > 0 && !url.includes("/operations/");
    response.writeHead(reply.statusCode, JSON_TYPE).end(isGarbled ? garbled : json);
  }

  const server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
    answer(request, response).catch(() => response.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  gateway.endpoint = `http://127.0.0.1:${server.address().port}/api`;
  return gateway;
}

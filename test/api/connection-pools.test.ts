import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { setImmediate } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { createTransport } from "../../src/api/transport";
import { listen } from "../support/company-network";

async function serve(handler, options = {}) {
  const { port, sockets } = await listen(createServer({ keepAliveTimeout: 60_000, ...options }, handler));
  const transport = createTransport("test");
  const request = { method: "POST", url: new URL(`http://127.0.0.1:${port}`), headers: {}, body: "{}" };
  const send = (changes = {}) => transport.exchange({ ...request, ...changes });
  return { sockets, send, open: (changes) => transport.open({ ...request, ...changes }) };
}

test.each([
  ["closed", (socket) => socket.destroy()],
  ["reset", (socket) => socket.resetAndDestroy()],
  ["answered with a 408", (socket) => socket.end("HTTP/1.1 408 Idle\r\nconnection: close\r\n\r\n")],
])("a create is sent once, on a new connection, when the kept one was just %s", async (_, close) => {
  let made = 0;
  const { send, sockets } = await serve((_, response) => response.end(String(++made)));
  await send();
  for (let turns = 0; turns < 4; turns++) {
    close(sockets.at(-1));
    for (let turn = 0; turn < turns; turn++) await setImmediate();
    expect((await send()).body).toBe(String(turns + 2));
  }
});

test("a kept connection that breaks after the request is a lost answer, and nothing is sent again", async () => {
  let seen = 0;
  const { send, sockets } = await serve(({ socket }, response) => (seen++ ? socket.destroy() : response.end()));
  await send();
  await expect(send()).rejects.toMatchObject({ facts: { outcomeUnknown: true } });
  expect([seen, sockets.length]).toEqual([2, 1]);
});

test("a connection is dropped before the server's keep-alive time is up", async () => {
  const brief = await serve((_, response) => response.end(), { keepAliveTimeout: 2000 });
  await brief.send();
  await brief.send();
  expect(brief.sockets).toHaveLength(2);
  const longer = await serve((_, response) => response.setHeader("keep-alive", "timeout=3").end());
  await longer.send();
  await once(longer.sockets[0], "end");
});

const gzipped = (response, body) => response.setHeader("content-encoding", "gzip").end(gzipSync(body));

test.each([200, 409])("a compressed answer with the status %i is asked for, and unpacked", async (status) => {
  const { send } = await serve(({ headers }, response) =>
    gzipped(Object.assign(response, { statusCode: status }), headers["accept-encoding"]),
  );
  expect(await send()).toMatchObject({ status, body: "gzip" });
});

test.each([
  ["breaks off", (response) => response.write("{", () => response.destroy()), "The connection broke"],
  ["is too large", (response) => response.end(Buffer.alloc(33 * 2 ** 20)), "limit of 32 MiB"],
  ["is too large once unpacked", (response) => gzipped(response, Buffer.alloc(33 * 2 ** 20)), "limit of 32 MiB"],
  ["is not HTTP", (response) => response.socket.end("hello\r\n"), "The connection broke"],
])("an answer that %s is a lost answer", async (_, answer, message) => {
  const { send } = await serve((_, response) => answer(response));
  await expect(send()).rejects.toMatchObject({
    message: expect.stringContaining(message),
    facts: { outcomeUnknown: true },
  });
});

test("a body has its length in bytes, on a DELETE too", async () => {
  const { send } = await serve(async (request, response) => response.end(await text(request)));
  expect((await send({ method: "DELETE", body: '"åäö"' })).body).toBe('"åäö"');
});

test("a header with a line break is refused, and not shown", async () => {
  const { send } = await serve((_, response) => response.end());
  const { message, facts } = await send({ headers: { "x-api-key": "hunter2\nx: y" } }).catch((error) => error);
  expect(message).toMatch(/x-api-key(?!.*hunter2)/);
  expect(facts).toEqual({ retryable: false, outcomeUnknown: false });
});

test("an upload that is refused early gives the answer, and stops reading its source", async () => {
  const { open } = await serve((_, response) => response.writeHead(403).end("no"));
  let body;
  const stopped = new Promise((resolve) => {
    body = (async function* () {
      try {
        for (;;) yield Buffer.alloc(2 ** 16);
      } finally {
        resolve(undefined);
      }
    })();
  });
  const answer = await open({ body, headers: { "content-length": String(2 ** 40) } });
  expect([answer.statusCode, await text(answer.body)]).toEqual([403, "no"]);
  await stopped;
});

import { once } from "node:events";
import { createServer } from "node:http";
import net from "node:net";
import { setImmediate } from "node:timers/promises";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { createTransport } from "../../src/api/transport";

afterEach(() => vi.restoreAllMocks());

const post = (url) => createTransport("test").exchange({ method: "POST", url: new URL(url), headers: {}, body: "{}" });

async function serve(handler) {
  const server = createServer(handler);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return server.address().port;
}

test.each(["EMFILE", "ENFILE", "ETIMEDOUT", "EADDRNOTAVAIL", "ECONNRESET", "ECONNREFUSED"])(
  "%s while connecting is no lost answer, so a create may be sent again",
  async (code) => {
    const port = await serve((_, response) => response.end());
    vi.spyOn(net, "connect").mockImplementation(() =>
      new net.Socket().destroy(Object.assign(new Error(code), { code })),
    );
    await expect(post(`http://127.0.0.1:${port}`)).rejects.toMatchObject({
      message: expect.stringContaining(code.endsWith("FILE") ? "ulimit -n" : "Check api_endpoint"),
      facts: { retryable: true, outcomeUnknown: false },
    });
  },
);

test("a reset after the request was sent is a lost answer", async () => {
  const port = await serve((request) => request.socket.resetAndDestroy());
  await expect(post(`http://127.0.0.1:${port}`)).rejects.toMatchObject({ facts: { outcomeUnknown: true } });
});

test("a host with two addresses is reached when the first takes longer than 250 ms", async () => {
  const port = await serve((_, response) => response.end("made"));
  const { connect } = net;
  const addresses = [
    { address: "127.0.0.1", family: 4 },
    { address: "127.0.0.2", family: 4 },
  ];
  // Loopback connects at once, so the delay comes from blocking the event loop just before it runs its timers.
  const block = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 300);
  const lookup = (_host, _options, done) =>
    setImmediate()
      .then(() => done(null, addresses))
      .then(block);
  vi.spyOn(net, "connect").mockImplementation((options) => connect({ ...options, lookup }));
  expect((await post(`http://localhost:${port}`)).body).toBe("made");
});

test.each([301, 302, 303])(
  "a POST that is answered with a %d may have landed, and is not sent again",
  async (status) => {
    const paths = [];
    const port = await serve(({ url }, response) => {
      paths.push(url);
      response.writeHead(url === "/" ? status : 200, { location: "/made" }).end();
    });
    await expect(post(`http://127.0.0.1:${port}`)).rejects.toMatchObject({ facts: { outcomeUnknown: true } });
    expect(paths).toEqual(["/"]);
  },
);

import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import net from "node:net";
import { delimiter, join } from "node:path";
import tls from "node:tls";
import undiciTimers from "undici/lib/util/timers";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { createTransport } from "../../src/api/transport";
import { readSystemTrust } from "../../src/net/system-trust";
import { certificate, httpProxy, LOGIN, listen, socksProxy } from "../support/company-network";
import { scratchDirectory } from "../support/terraform";

const authority = certificate("authority");
const intermediate = certificate("intermediate", authority);
const localhost = certificate("localhost", authority);
const stranger = certificate("stranger");
const MISCONFIGURED = { retryable: false, outcomeUnknown: false };

beforeEach(() => {
  for (const name of Object.keys(process.env)) if (/_proxy$|^SSL_CERT_/i.test(name)) vi.stubEnv(name, undefined);
});
afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

const post = (url, transport = createTransport("test")) =>
  transport.exchange({ method: "POST", url: new URL(url), headers: {}, body: "{}" });

/** Only a proxy can reach this name, and the proxies of these tests lead to loopback. */
const FAR = "api.test";
const far = certificate(FAR, authority);

async function serve(identity?, headers = {}, host = "localhost") {
  const answer = (_, response) => response.writeHead(200, headers).end("made");
  const server = await listen(identity ? https.createServer(identity, answer) : http.createServer(answer));
  return { ...server, url: `${identity ? "https" : "http"}://${host}:${server.port}` };
}

function file(content) {
  const path = join(scratchDirectory(), "ca.pem");
  writeFileSync(path, content);
  return path;
}

test.each([
  ["a file", "SSL_CERT_FILE", () => authority.path],
  ["a file from Windows", "SSL_CERT_FILE", () => file(`\ufeff${authority.cert.replaceAll("\n", "\r\n")}`)],
  ["an indented file", "SSL_CERT_FILE", () => file(`# Ours\n${authority.cert.replace(/^/gm, "  ")}`)],
  ["a damaged bundle", "SSL_CERT_FILE", () => file(stranger.cert.replace("MII", "AAA") + authority.cert)],
  ["directories", "SSL_CERT_DIR", () => [join(stranger.directory, "none"), authority.directory].join(delimiter)],
])("an authority is trusted from %s", async (_, name, value) => {
  vi.stubEnv(name, value());
  expect((await post((await serve(localhost)).url)).body).toBe("made");
});

test("an intermediate authority is enough", async () => {
  vi.stubEnv("SSL_CERT_FILE", intermediate.path);
  expect((await post((await serve(certificate("localhost", intermediate))).url)).body).toBe("made");
});

test("the system's store is its first bundle and its directories, less repeats and what Node has", () => {
  const bundles = [join(stranger.directory, "none"), file(tls.rootCertificates[0] + authority.cert), stranger.path];
  const directories = [authority.directory, intermediate.directory];
  const read = (env) => readSystemTrust(env, bundles, directories).certificates;
  expect(read({})).toEqual([authority.cert, intermediate.cert]);
  expect(read({ SSL_CERT_FILE: stranger.path })).toEqual([stranger.cert, authority.cert, intermediate.cert]);
  expect(read({ SSL_CERT_DIR: stranger.directory })).toEqual([authority.cert, stranger.cert]);
});

function pipe() {
  const path = join(scratchDirectory(), "pipe");
  execFileSync("mkfifo", [path]);
  return path;
}

test.each([
  ["is not from a trusted authority", () => stranger.path],
  ["cannot be read (ENOENT)", () => join(stranger.directory, "none")],
  ["holds no certificate", () => authority.keyPath],
  ["not a regular file", pipe],
])("an unknown authority is refused: %s", async (cause, path) => {
  vi.stubEnv("SSL_CERT_FILE", path());
  vi.stubEnv("SSL_CERT_DIR", stranger.directory);
  const error = await post((await serve(localhost)).url).catch((error) => error);
  expect(error).toMatchObject({ message: expect.stringContaining(cause), facts: MISCONFIGURED });
});

test("an empty store trusts nobody, and a trusted authority does not excuse another host's name", async () => {
  const { url, port } = await serve(localhost);
  vi.stubEnv("SSL_CERT_FILE", file(""));
  vi.stubEnv("SSL_CERT_DIR", scratchDirectory());
  await expect(post(url)).rejects.toThrow("not from a trusted authority");
  vi.stubEnv("SSL_CERT_FILE", authority.path);
  await expect(post(`https://127.0.0.1:${port}`)).rejects.toMatchObject({
    message: expect.stringContaining("does not match"),
    facts: MISCONFIGURED,
  });
});

test("roots are not parsed for plain http, and the system's only once", async () => {
  vi.stubEnv("SSL_CERT_FILE", authority.path);
  const [plain, secure] = [await serve(), await serve(localhost, { connection: "close" })];
  const parsing = vi.spyOn(tls, "createSecureContext");
  const transport = createTransport("test");
  await post(plain.url, transport);
  expect(parsing).not.toHaveBeenCalled();
  for (let count = 0; count < 3; count++) await post(secure.url, transport);
  expect(parsing.mock.calls.filter(([options]) => options?.ca)).toHaveLength(1);
  expect(secure.sockets).toHaveLength(4);
});

const PROXIES = [
  ["", () => httpProxy()],
  ["https://", () => httpProxy(localhost)],
  ["socks5://", socksProxy],
  ["socks5h://", socksProxy],
];

test.each(PROXIES)("a proxy with the scheme %j carries http and https, and is reused", async (scheme, start) => {
  const proxy = await start();
  vi.stubEnv("SSL_CERT_FILE", authority.path);
  vi.stubEnv("HTTP_PROXY", `${scheme}${LOGIN}@localhost:${proxy.port}`);
  const transport = createTransport("test");
  for (const { url, port } of [await serve(undefined, {}, FAR), await serve(far, {}, FAR)]) {
    expect((await post(url, transport)).body).toBe("made");
    expect(proxy.requests.splice(0)).toContain(`${FAR}:${port}`);
    expect((await post(url, transport)).body).toBe("made");
    expect(proxy.requests).toEqual([]);
  }
});

test.each(PROXIES)("a wrong login for a proxy with the scheme %j is named, but not shown", async (scheme, start) => {
  vi.stubEnv("SSL_CERT_FILE", authority.path);
  vi.stubEnv("HTTP_PROXY", `${scheme}me:hunter2@localhost:${(await start()).port}`);
  const { message, facts } = await post(`http://${FAR}`).catch((error) => error);
  expect(message).toMatch(/from HTTP_PROXY refused .* Check the login/);
  expect([message.includes("hunter2"), facts]).toEqual([false, MISCONFIGURED]);
});

test.each([
  ["http", ""],
  ["http", "HTTP/1.1 503 Busy\r\n\r\n"],
  ["socks5", ""],
])("a create may be sent again when a %s proxy hangs up with %j", async (scheme, answer) => {
  const proxy = await listen(net.createServer((client) => client.once("data", () => client.end(answer))));
  vi.stubEnv("HTTP_PROXY", `${scheme}://127.0.0.1:${proxy.port}`);
  await expect(post(`http://${FAR}`)).rejects.toMatchObject({
    message: expect.stringContaining(`the proxy 127.0.0.1:${proxy.port} from HTTP_PROXY failed`),
    facts: { retryable: true, outcomeUnknown: false },
  });
});

test("loopback is reached directly, whatever proxy is set", async () => {
  const proxy = await httpProxy();
  vi.stubEnv("HTTP_PROXY", `${LOGIN}@127.0.0.1:${proxy.port}`);
  expect((await post((await serve()).url)).body).toBe("made");
  expect(proxy.sockets).toEqual([]);
});

test("a certificate for another name is refused behind a proxy, and a proxy's own too", async () => {
  vi.stubEnv("SSL_CERT_FILE", authority.path);
  const refused = { message: expect.stringContaining("does not match"), facts: MISCONFIGURED };
  vi.stubEnv("HTTP_PROXY", `${LOGIN}@127.0.0.1:${(await httpProxy()).port}`);
  await expect(post((await serve(localhost, {}, FAR)).url)).rejects.toMatchObject(refused);
  const { port } = await httpProxy(far);
  for (const host of ["localhost", "127.0.0.1"]) {
    vi.stubEnv("HTTP_PROXY", `https://${LOGIN}@${host}:${port}`);
    await expect(post((await serve(far, {}, FAR)).url)).rejects.toMatchObject(refused);
  }
});

test("a handshake that stalls is given up, and is no lost answer", async () => {
  // undici keeps a coarse clock of its own, which starts a timer at one tick and ends it at a later one.
  const { port } = await listen(net.createServer(() => [0, 11_000].forEach(undiciTimers.tick)));
  const error = await post(`https://127.0.0.1:${port}`).catch((error) => error);
  expect(error.message).toContain("no connection within 10 s");
  expect(error.facts).toEqual({ retryable: true, outcomeUnknown: false });
});

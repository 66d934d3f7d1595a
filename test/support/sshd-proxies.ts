// Proxies on loopback that want the login "proxy user" with the password "p@ss:word", and reach only loopback.
import { once } from "node:events";
import { createServer as createHttpServer } from "node:http";
import { createServer as createHttpsServer } from "node:https";
import { type AddressInfo, connect, createServer, type Server } from "node:net";
import type { Duplex } from "node:stream";

export const PROXY_LOGIN = { user: "proxy user", password: "p@ss:word" };

export interface TestProxy {
  port: number;
  /** The addresses that were asked for. */
  requests: string[];
  stop(): void;
}

export function startHttpProxy(
  tls?: { key: string; cert: string },
  passwords = [PROXY_LOGIN.password],
): Promise<TestProxy> {
  const requests: string[] = [];
  const header = (password: string) => `Basic ${btoa(`${PROXY_LOGIN.user}:${password}`)}`;
  const server = tls ? createHttpsServer(tls) : createHttpServer();
  server.on("connect", ({ url = "", headers }, client) => {
    const isKnown = passwords.some((password) => headers["proxy-authorization"] === header(password));
    if (!isKnown) return client.end("HTTP/1.1 407 Who are you\r\n\r\n");
    requests.push(url);
    join(client, Number(url.split(":").pop()), Buffer.from("HTTP/1.1 200 OK\r\n\r\n"));
  });
  return serve(server, requests);
}

export function startSocksProxy(): Promise<TestProxy> {
  const requests: string[] = [];
  const counted = (text: string) => String.fromCharCode(text.length) + text;
  const server = createServer(async (client) => {
    client.on("error", () => {});
    await once(client, "data");
    client.write(Buffer.of(5, 2));
    const [login] = await once(client, "data");
    if (String(login) !== `\x01${counted(PROXY_LOGIN.user)}${counted(PROXY_LOGIN.password)}`) {
      return client.end(Buffer.of(1, 1));
    }
    client.write(Buffer.of(1, 0));
    const [request] = await once(client, "data");
    const port = request.readUInt16BE(request.length - 2);
    requests.push(`${request[3] === 3 ? request.subarray(5, -2) : request.subarray(4, 8).join(".")}:${port}`);
    join(client, port, Buffer.of(5, 0, 0, 1, 0, 0, 0, 0, 0, 0));
  });
  return serve(server, requests);
}

/** The answer shares a packet with the server's greeting, which a careless client then loses. */
function join(client: Duplex, port: number, answer: Buffer): void {
  const upstream = connect({ host: "127.0.0.1", port, noDelay: true });
  upstream.once("data", (greeting) => {
    client.write(Buffer.concat([answer, greeting]));
    client.pipe(upstream).pipe(client);
  });
  upstream.on("error", () => client.destroy());
  client.on("error", () => upstream.destroy());
}

async function serve(server: Server, requests: string[]): Promise<TestProxy> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { port: (server.address() as AddressInfo).port, requests, stop: () => server.close() };
}

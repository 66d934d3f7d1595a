// A company's authority, TLS servers and proxies, all on loopback.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import net from "node:net";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { scratchDirectory } from "./terraform";

export const LOGIN = "proxy%20user:p%40ss%3Aword";
const [USER, PASSWORD] = LOGIN.split(":").map(decodeURIComponent);

/** A certificate with its key. It signs itself unless it has an `issuer`. */
export function certificate(name, issuer?, ...otherNames) {
  const directory = scratchDirectory();
  const [path, keyPath] = [join(directory, "cert.pem"), join(directory, "key.pem")];
  const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=${name}`.split(" ");
  const signing = issuer ? ["-CA", issuer.path, "-CAkey", issuer.keyPath] : [];
  const files = [
    "-keyout",
    keyPath,
    "-out",
    path,
    "-addext",
    `subjectAltName=DNS:${[name, ...otherNames].join(",DNS:")}`,
  ];
  execFileSync("openssl", [...request, ...signing, ...files], { stdio: "ignore" });
  return { directory, path, keyPath, cert: readFileSync(path, "utf8"), key: readFileSync(keyPath, "utf8") };
}

/** Serves until the test ends. `sockets` gathers every connection. */
export async function listen(server) {
  const sockets = [];
  server.on("connection", (socket) => sockets.push(socket.on("error", () => {})));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return { port: server.address().port, sockets };
}

/** Whatever host is asked for, the tunnel leads to loopback. */
export function tunnel(client, port, greeting = "") {
  const upstream = net.connect(port, "127.0.0.1", () => {
    client.write(greeting);
    client.pipe(upstream).pipe(client);
  });
  upstream.on("error", () => client.destroy());
  client.on("error", () => {}).on("close", () => upstream.destroy());
}

export async function httpProxy(identity?) {
  const requests = [];
  const server = identity ? https.createServer(identity) : http.createServer();
  server.on("connect", ({ url, headers }, client) => {
    if (headers["proxy-authorization"] !== `Basic ${btoa(`${USER}:${PASSWORD}`)}`) {
      return client.end("HTTP/1.1 407 Who are you\r\n\r\n");
    }
    requests.push(url);
    tunnel(client, Number(url.split(":").pop()), "HTTP/1.1 200 OK\r\n\r\n");
  });
  return { ...(await listen(server)), requests };
}

/** It takes names only, so a client that resolves them itself fails. */
export async function socksProxy() {
  const requests = [];
  const counted = (text) => String.fromCharCode(text.length) + text;
  async function serve(client) {
    await once(client, "data");
    client.write(Buffer.of(5, 2));
    const [login] = await once(client, "data");
    if (String(login) !== `\x01${counted(USER)}${counted(PASSWORD)}`) return client.end(Buffer.of(1, 1));
    client.write(Buffer.of(1, 0));
    const [request] = await once(client, "data");
    if (request[3] !== 3) return client.destroy();
    const port = request.readUInt16BE(request.length - 2);
    requests.push(`${request.subarray(5, -2)}:${port}`);
    tunnel(client, port, Buffer.of(5, 0, 0, 1, 0, 0, 0, 0, 0, 0));
  }
  return { ...(await listen(net.createServer((client) => serve(client).catch(() => {})))), requests };
}

import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { type AddressInfo, createServer, type Server, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createServer as createTlsServer } from "node:tls";
import { makeCertificate } from "./certificate";

export interface Listener {
  readonly network: "unix" | "tcp";
  readonly address: string;
  /** Our own, in DER, if there is TLS. */
  readonly certificate?: Buffer;
}

const LONGEST_SOCKET_PATH = 103;

/** With a client certificate, only its holder is accepted: that is all that keeps other local processes out. */
export async function listen(accept: (socket: Socket) => void, clientCertificate?: string): Promise<Listener> {
  if (!clientCertificate) return bind(createServer(accept));
  const trusted = new X509Certificate(clientCertificate).raw;
  const { der, pem, privateKey } = makeCertificate();
  // The certificate is compared whole. Given as a CA, it would make Node parse all its root certificates first,
  // which takes a quarter of the launch.
  const options = { key: privateKey, cert: pem, ca: [], requestCert: true, rejectUnauthorized: false };
  const server = createTlsServer({ ...options, ALPNProtocols: ["h2"] }, (socket) => {
    if (socket.getPeerX509Certificate()?.raw.equals(trusted)) accept(socket);
    else socket.destroy();
  });
  return { ...(await bind(server)), certificate: der };
}

async function bind(server: Server): Promise<Listener> {
  if (process.platform !== "win32") {
    const address = join(privateDirectory(), "grpc");
    await once(server.listen(address), "listening");
    return { network: "unix", address };
  }
  const last = Number(process.env.PLUGIN_MAX_PORT ?? 0);
  for (let port = Number(process.env.PLUGIN_MIN_PORT ?? 0); ; port++) {
    try {
      await once(server.listen(port, "127.0.0.1"), "listening");
      return { network: "tcp", address: `127.0.0.1:${(server.address() as AddressInfo).port}` };
    } catch (error) {
      if (port >= last) throw error;
    }
  }
}

function privateDirectory(): string {
  const preferred = process.env.PLUGIN_UNIX_SOCKET_DIR || tmpdir();
  const fits = Buffer.byteLength(join(preferred, "frostmoln-XXXXXX", "grpc")) <= LONGEST_SOCKET_PATH;
  const directory = mkdtempSync(join(fits ? preferred : "/tmp", "frostmoln-"));
  process.once("exit", () => rmSync(directory, { recursive: true, force: true }));
  return directory;
}

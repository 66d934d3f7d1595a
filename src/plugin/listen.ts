import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Server, ServerCredentials } from "@grpc/grpc-js";

export interface Listener {
  readonly network: "unix" | "tcp";
  readonly address: string;
}

const LONGEST_SOCKET_PATH = 103;

export async function listen(server: Server, credentials: ServerCredentials): Promise<Listener> {
  const bind = (target: string) =>
    new Promise<number>((resolve, reject) =>
      server.bindAsync(target, credentials, (error, port) => (error ? reject(error) : resolve(port))),
    );

  if (process.platform !== "win32") {
    const address = join(privateDirectory(), "grpc");
    await bind(`unix:${address}`);
    return { network: "unix", address };
  }
  const last = Number(process.env.PLUGIN_MAX_PORT ?? 0);
  for (let port = Number(process.env.PLUGIN_MIN_PORT ?? 0); ; port++) {
    try {
      return { network: "tcp", address: `127.0.0.1:${await bind(`127.0.0.1:${port}`)}` };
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

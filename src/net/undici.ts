import { setFlagsFromString } from "node:v8";
import type { buildConnector } from "undici";
import { messageOf } from "../runtime/errors";
import { SettingError } from "./address";

/** The build keeps only these parts. See scripts/bundle.ts. */
export type Undici = Pick<typeof import("undici"), "Dispatcher" | "Pool" | "ProxyAgent"> & {
  readonly interceptors: Pick<typeof import("undici").interceptors, "decompress">;
};

export const CONNECT_OPTIONS = {
  timeout: 10_000,
  // By default Node gives up on each of a host's addresses but the last after 250 ms, too soon for a distant host.
  autoSelectFamilyAttemptTimeout: 2000,
} satisfies buildConnector.BuildOptions;

let hasStarted = false;

export const loadUndici = (): Promise<Undici> => import("undici");

/**
 * undici's HTTP parser is WebAssembly, which starts with the first connection. V8 would optimise it in the background
 * for 0.2 s, and the exit of the process would wait for that. The flags are put back afterwards, because V8 refuses a
 * code cache that was made under others.
 */
export async function withHttpParser<T>(request: () => Promise<T>): Promise<T> {
  const isFirst = !hasStarted;
  hasStarted = true;
  if (isFirst) setFlagsFromString("--no-wasm-dynamic-tiering --no-wasm-tier-up");
  try {
    return await request();
  } catch (error) {
    if (!/WebAssembly/.test(messageOf(error))) throw error;
    throw new SettingError(
      "WebAssembly" in globalThis
        ? "HTTP needs WebAssembly, which could not reserve its 10 GB of address space, so raise the limit (ulimit -v)"
        : "HTTP needs WebAssembly, which is switched off in this Node, so take --jitless out of NODE_OPTIONS",
    );
  } finally {
    if (isFirst) setFlagsFromString("--wasm-dynamic-tiering --wasm-tier-up");
  }
}

import { setFlagsFromString } from "node:v8";

/**
 * undici's HTTP parser is WebAssembly, compiled for the first connection. V8 would soon optimise it in the
 * background, which takes 0.2 s, and the exit of the process, and so Terraform, waits for that.
 * The flags are put back afterwards, because V8 refuses a code cache that was made under others.
 */
export async function withoutOptimisingWasm<T>(firstRequest: () => Promise<T>): Promise<T> {
  setFlagsFromString("--no-wasm-dynamic-tiering --no-wasm-tier-up");
  try {
    return await firstRequest();
  } finally {
    setFlagsFromString("--wasm-dynamic-tiering --wasm-tier-up");
  }
}

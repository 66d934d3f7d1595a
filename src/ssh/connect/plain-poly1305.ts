import { poly1305 } from "@noble/ciphers/_poly1305.js";

/**
 * The build puts this in place of ssh2's WebAssembly module, whose names it has. ssh2 connects to nothing until that
 * module has loaded, whatever the cipher, and it cannot load under `--jitless` or a limit on address space.
 */
export async function loadPoly1305() {
  const result = new Uint8Array(16);
  function authenticate(_at: number, head: Uint8Array, _a: number, body: Uint8Array, _b: number, key: Uint8Array) {
    poly1305.create(key).update(head).update(body).digestInto(result);
  }
  return { HEAPU8: result, _malloc: () => 0, cwrap: () => authenticate };
}

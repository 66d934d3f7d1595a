import { gzip as pakoGzip } from "pako";

const THOROUGH_BYTES = 8192;
const LOOKAHEAD = 262;

/**
 * Changed user data replaces a machine, so these bytes must never move. That rules out Node's zlib, which differs
 * between versions and processors, and any change to the settings below.
 */
export function gzip(bytes: Uint8Array): Buffer {
  // Small tables for small files: setting up the full ones costs more than compressing.
  const windowBits = Math.min(15, Math.ceil(Math.log2(bytes.length + LOOKAHEAD + 1)));
  const packed = pakoGzip(bytes, {
    // Level 9 takes many seconds on a megabyte of repetitive text.
    level: bytes.length <= THOROUGH_BYTES ? 9 : 5,
    windowBits,
    memLevel: windowBits - 6,
    legacyHash: false,
    chunkSize: 1 << windowBits,
  });
  packed.set([0x02, 0xff], 8); // Go's header: best compression, unknown system
  return Buffer.from(packed.buffer, packed.byteOffset, packed.length);
}

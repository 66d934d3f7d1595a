import { gzip as pakoGzip } from "pako";

const TINY_BYTES = 250;
const THOROUGH_BYTES = 8192;
const LOOKAHEAD_BYTES = 262;

/**
 * Changed user data replaces a machine, so these bytes must never move. That rules out Node's zlib, which differs
 * between versions and processors; a reused stream, whose output depends on its last input; and any change below.
 */
export function gzip(bytes: Uint8Array): Buffer {
  // Small tables for small files: setting up the full ones costs more than compressing.
  const windowBits = Math.min(15, 32 - Math.clz32(bytes.length + LOOKAHEAD_BYTES));
  const packed = pakoGzip(bytes, {
    // Level 9 takes many seconds on a megabyte of repetitive text.
    level: bytes.length <= THOROUGH_BYTES ? 9 : 5,
    windowBits,
    memLevel: windowBits - 7,
    // The newer hash comes closer to Go's sizes, but always has a full table.
    legacyHash: bytes.length < TINY_BYTES,
    chunkSize: 1 << windowBits,
  });
  packed.set([0x02, 0xff], 8); // Go's header: best compression, unknown system
  return Buffer.from(packed.buffer, packed.byteOffset, packed.length);
}

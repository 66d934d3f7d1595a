import { isStandardBase64 } from "../base64";
import { gzip } from "../gzip";

const KEPT = Uint8Array.from({ length: 256 }, (_, byte) => Number(/[\w\-.!~*'()]/.test(String.fromCharCode(byte))));
const HEX = Buffer.from("0123456789ABCDEF");
const PERCENT = 0x25;

const percentLength = (bytes: Buffer) => bytes.reduce((length, byte) => length + (KEPT[byte] ? 1 : 3), "data:,".length);
const base64Length = (byteCount: number) => "data:;base64,".length + 4 * Math.ceil(byteCount / 3);
const base64Url = (bytes: Buffer) => `data:;base64,${bytes.toString("base64")}`;

/** `encodeURIComponent`, for bytes that need not be text. */
export function percentUrl(bytes: Buffer): string {
  const encoded = Buffer.allocUnsafe(bytes.length * 3);
  let length = 0;
  for (const byte of bytes) {
    if (KEPT[byte]) encoded[length++] = byte;
    else {
      encoded[length++] = PERCENT;
      encoded[length++] = HEX[byte >> 4] ?? 0;
      encoded[length++] = HEX[byte & 15] ?? 0;
    }
  }
  return `data:,${encoded.toString("latin1", 0, length)}`;
}

/** Go ends a gzip stream with an empty block. Counting it, we nearly always choose as Butane does. */
const GO_TRAILER_BYTES = 5;
/** Header, checksum and the shortest deflate stream that holds anything. */
const SMALLEST_GZIP_BYTES = 21;
const gzipCost = (byteCount: number) => base64Length(byteCount + GO_TRAILER_BYTES) + "gzip".length;

/** Butane's choice: the shortest of percent-encoding, base64 and, if allowed, base64 of gzip. */
export function shortestUrl(bytes: Buffer, mayCompress: boolean): { source: string; gzipped: boolean } {
  const [percent, base64] = [percentLength(bytes), base64Length(bytes.length)];
  const best = Math.min(percent, base64);
  if (mayCompress && gzipCost(SMALLEST_GZIP_BYTES) < best) {
    const packed = gzip(bytes);
    if (gzipCost(packed.length) < best) return { source: base64Url(packed), gzipped: true };
  }
  return { source: base64 < percent ? base64Url(bytes) : percentUrl(bytes), gzipped: false };
}

export function isDataUrl(url: string): boolean {
  const [start, media] = /^data:([^,]*),/.exec(url) ?? [];
  if (start === undefined || media === undefined || !/^(?:[\w.+-]+\/[\w.+-]+)?(?:;|$)/.test(media)) return false;
  const data = url.slice(start.length);
  return media.endsWith(";base64") ? isStandardBase64(data) : !/[^!-~]|[<>#"[\]{}|\\^`]|%(?![\da-fA-F]{2})/.test(data);
}

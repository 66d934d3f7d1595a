// The data types of RFC 4251, section 5, as far as keys and the agent need them.

export function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

/** Each value with its length in front. */
export function strings(...values: (string | Buffer)[]): Buffer {
  return Buffer.concat(values.flatMap((value) => [uint32(Buffer.byteLength(value)), Buffer.from(value)]));
}

/** The body of an mpint for an unsigned big-endian number. */
export function mpint(unsigned: Buffer): Buffer {
  const digits = unsigned.subarray(unsigned.findIndex((byte) => byte !== 0));
  return (digits[0] ?? 0) & 0x80 ? Buffer.concat([Buffer.of(0), digits]) : digits;
}

/** The strings at the start of `bytes`, up to the first one that is cut short. */
export function readStrings(bytes: Buffer): Buffer[] {
  const values: Buffer[] = [];
  for (let at = 0; at + 4 <= bytes.length; ) {
    const end = at + 4 + bytes.readUInt32BE(at);
    if (end > bytes.length) break;
    values.push(bytes.subarray(at + 4, end));
    at = end;
  }
  return values;
}

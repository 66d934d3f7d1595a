// A Mac with Apple silicon runs no program without a signature, and adding our code to Node removes Node's. Apple's
// codesign exists only on macOS, so this writes the ad hoc kind that linkers write: a hash of each page, and no key.
import { createHash } from "node:crypto";

const HEADER = { commandCount: 16, commandsSize: 20, size: 32 };
const SEGMENT = { command: 0x19, name: 8, memorySize: 32, fileOffset: 40, fileSize: 48 };
const SIGNATURE = { command: 0x1d, size: 16 };
const PAGE_BITS = 12;
const HASH_SIZE = 32;
const CONTAINER_SIZE = 20;
const DIRECTORY_SIZE = 88;

const roundUp = (value: number, step: number) => Math.ceil(value / step) * step;
const words = (...values: number[]) => Buffer.from(Uint32Array.from(values).buffer).swap32();

/** Where the load command of a segment starts. */
function findSegment(file: Buffer, name: string): number {
  let at = HEADER.size;
  for (let left = file.readUInt32LE(HEADER.commandCount); left > 0; left--, at += file.readUInt32LE(at + 4)) {
    const named = file.toString("latin1", at + SEGMENT.name, at + SEGMENT.name + name.length + 1) === `${name}\0`;
    if (file.readUInt32LE(at) === SEGMENT.command && named) return at;
  }
  throw new Error(`The macOS executable has no ${name} segment.`);
}

/** Takes a 64-bit executable that has no signature. */
export function signMachO(unsigned: Buffer, identifier: string): Buffer {
  const code = Buffer.alloc(roundUp(unsigned.length, 16));
  unsigned.copy(code);
  const field = (segment: number, offset: number) => Number(code.readBigUInt64LE(segment + offset));
  const pages = Math.ceil(code.length / 2 ** PAGE_BITS);
  const name = Buffer.from(`${identifier}\0`);
  const hashesAt = DIRECTORY_SIZE + name.length;
  const directorySize = hashesAt + pages * HASH_SIZE;
  const signatureSize = CONTAINER_SIZE + directorySize;

  // The header is hashed too, so it must describe the signature first.
  const commandsSize = code.readUInt32LE(HEADER.commandsSize);
  const command = code.subarray(HEADER.size + commandsSize).subarray(0, SIGNATURE.size);
  if (command.some((byte) => byte !== 0)) throw new Error("The macOS executable has no room for a signature.");
  words(SIGNATURE.command, SIGNATURE.size, code.length, signatureSize).swap32().copy(command);
  code.writeUInt32LE(code.readUInt32LE(HEADER.commandCount) + 1, HEADER.commandCount);
  code.writeUInt32LE(commandsSize + SIGNATURE.size, HEADER.commandsSize);
  const last = findSegment(code, "__LINKEDIT");
  const lastSize = code.length + signatureSize - field(last, SEGMENT.fileOffset);
  code.writeBigUInt64LE(BigInt(lastSize), last + SEGMENT.fileSize);
  code.writeBigUInt64LE(BigInt(roundUp(lastSize, 0x4000)), last + SEGMENT.memorySize);

  const text = findSegment(code, "__TEXT");
  const page = (index: number) => code.subarray(index * 2 ** PAGE_BITS, (index + 1) * 2 ** PAGE_BITS);
  return Buffer.concat([
    code,
    // A container with one entry, the code directory.
    words(0xfade0cc0, signatureSize, 1, 0, CONTAINER_SIZE),
    // The directory's format is 0x20400, and its flags say "ad hoc" and "signed by a linker".
    words(0xfade0c02, directorySize, 0x20400, 0x20002, hashesAt, DIRECTORY_SIZE, 0, pages, code.length),
    // 2 is SHA-256. The fields after it, such as the team, stay empty.
    Buffer.from([HASH_SIZE, 2, 0, PAGE_BITS]),
    Buffer.alloc(24),
    // Three 64-bit fields: where the executable segment starts, its size, and that this is a main program.
    words(0, field(text, SEGMENT.fileOffset), 0, field(text, SEGMENT.fileSize), 0, 1),
    name,
    ...Array.from({ length: pages }, (_, index) => createHash("sha256").update(page(index)).digest()),
  ]);
}

// The smallest executables of each format that a release can be built from. They hold no code, and never run.
import { readFileSync } from "node:fs";

const FUSE = "NODE_SEA_FUSE_fce680ab2cc467b6e072b8b5df1996b2:0";

const u16 = (...values) => Buffer.from(Uint16Array.from(values).buffer);
const u32 = (...values) => Buffer.from(Uint32Array.from(values).buffer);
const u64 = (...values) => Buffer.from(BigUint64Array.from(values, BigInt).buffer);
const padded = (size, ...parts) =>
  Buffer.concat(
    parts.map((part) => Buffer.from(part)),
    size,
  );

function machO(cpu) {
  const [base, page] = [2 ** 32, 0x4000];
  const segment = (name, offset, size, ...sections) =>
    Buffer.concat([
      u32(0x19, 72 + 80 * sections.length),
      padded(16, name),
      u64(base + offset, page, offset, size),
      u32(5, 5, sections.length, 0),
      ...sections,
    ]);
  const code = padded(80, padded(16, "__text"), padded(16, "__TEXT"), u64(base + 0x1000, 64), u32(0x1000));
  const symbols = u32(2, 24, page, 0, page, 16);
  const commands = [
    segment("__TEXT", 0, page, code),
    segment("__LINKEDIT", page, 16),
    symbols,
    padded(80, u32(0xb, 80)),
  ];
  const header = u32(0xfeedfacf, cpu, 0, 2, commands.length, Buffer.concat(commands).length, 0x200085, 0);
  return padded(page + 16, padded(0x1000, header, ...commands), FUSE);
}

function portableExecutable() {
  const section = (name, address, offset) => padded(40, padded(8, name), u32(0x200, address, 0x200, offset));
  const optionalHeader = padded(
    240,
    padded(24, u16(0x20b)),
    u64(0x140000000),
    padded(24, u32(0x1000, 0x200)),
    padded(52, u32(0x3000, 0x400)),
    // Of the 16 data directories, the third is that of the resources.
    u32(16, 0, 0, 0, 0, 0x2000, 16),
  );
  const headers = padded(
    0x400,
    padded(0x3c, "MZ"),
    padded(0x44, u32(0x80)),
    "PE\0\0",
    padded(16, u16(0x8664, 2)),
    u16(240, 0x22),
    optionalHeader,
    section(".data", 0x1000, 0x400),
    section(".rsrc", 0x2000, 0x600),
  );
  return padded(0x800, headers, FUSE);
}

/** `true`, made to ask for a loader of glibc. */
function elf(loader) {
  const program = readFileSync("/bin/true", "latin1");
  const patched = program.replace(/\/lib(64)?\/ld-linux[^\0]*\0/, (own) => loader.padEnd(own.length, "\0"));
  return Buffer.from(patched + FUSE, "latin1");
}

export const standInNodes = () => ({
  "darwin-x64": machO(0x1000007),
  "darwin-arm64": machO(0x100000c),
  "linux-x64": elf("/lib64/ld-linux-x86-64.so.2"),
  "linux-arm64": elf("/lib/ld-linux-aarch64.so.1"),
  "win-x64": portableExecutable(),
});

import ipaddr from "ipaddr.js";

/** A block of addresses. A single address is a block whose first and last are equal. */
export interface Block {
  bits: 32 | 128;
  length: number;
  first: bigint;
  last: bigint;
}

export function parseAddress(text: string): Block | undefined {
  if (!ipaddr.IPv4.isValidFourPartDecimal(text) && !(ipaddr.IPv6.isValid(text) && !text.includes("%"))) return;
  const bytes = ipaddr.parse(text).toByteArray();
  const value = bytes.reduce((sum, byte) => (sum << 8n) | BigInt(byte), 0n);
  const bits = bytes.length === 4 ? 32 : 128;
  return { bits, length: bits, first: value, last: value };
}

/** Host bits are masked off. */
export function parseCidr(text: string): Block | undefined {
  const [, host = "", digits] = /^(.+)\/(0|[1-9]\d*)$/.exec(text) ?? [];
  const address = parseAddress(host);
  const length = Number(digits);
  if (!address || length > address.bits) return;
  const hostMask = (1n << BigInt(address.bits - length)) - 1n;
  return { bits: address.bits, length, first: address.first & ~hostMask, last: address.first | hostMask };
}

export function knownCidr(text: string): Block {
  const block = parseCidr(text);
  if (!block) throw new Error(`${text} is not a CIDR`);
  return block;
}

export function formatAddress({ bits }: Block, value: bigint): string {
  return ipaddr.fromByteArray([...Buffer.from(value.toString(16).padStart(bits / 4, "0"), "hex")]).toString();
}

export const formatCidr = (block: Block) => `${formatAddress(block, block.first)}/${block.length}`;
export const contains = (outer: Block, inner: Block) =>
  outer.bits === inner.bits && outer.first <= inner.first && inner.last <= outer.last;
export const overlaps = (a: Block, b: Block) => contains(a, b) || contains(b, a);
export const isHostOf = (block: Block, address: Block) =>
  contains(block, address) && address.first !== block.first && address.first !== block.last;

export interface AddressPool {
  available(): number;
  /** Undefined once the pool is empty. */
  take(): string | undefined;
  release(address: string): void;
}

/** Hands out fresh addresses before released ones, so that a replaced object gets another address. */
export function addressPool(block: Block, router = block.first + 1n): AddressPool {
  let next = block.first + 1n;
  const released: string[] = [];
  return {
    available() {
      const fresh = block.last - next - (router >= next ? 1n : 0n);
      return Math.min(Math.max(Number(fresh), 0) + released.length, Number.MAX_SAFE_INTEGER);
    },
    take() {
      if (next === router) next++;
      return next < block.last ? formatAddress(block, next++) : released.pop();
    },
    release: (address) => void released.push(address),
  };
}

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

/** Hands out fresh addresses before released ones, so that a replaced object gets another address. */
export class AddressPool {
  private next: bigint;
  private readonly released: string[] = [];
  /** Addresses that were asked for before their turn. */
  private readonly claimed = new Set<string>();

  constructor(
    private readonly block: Block,
    private readonly router = block.first + 1n,
  ) {
    this.next = block.first + 1n;
  }

  available(): number {
    const fresh = this.block.last - this.next - (this.router >= this.next ? 1n : 0n);
    return Math.min(Math.max(Number(fresh), 0) + this.released.length - this.claimed.size, Number.MAX_SAFE_INTEGER);
  }

  /** Undefined once the pool is empty. */
  take(): string | undefined {
    for (;;) {
      if (this.next === this.router) this.next++;
      if (this.next >= this.block.last) return this.released.pop();
      const address = formatAddress(this.block, this.next++);
      if (!this.claimed.delete(address)) return address;
    }
  }

  /** Takes one particular address. Undefined if it is in use, or is not the pool's. */
  claim(text: string): string | undefined {
    const wanted = parseAddress(text);
    if (!wanted || !isHostOf(this.block, wanted) || wanted.first === this.router) return undefined;
    const address = formatAddress(wanted, wanted.first);
    if (this.released.includes(address)) return this.released.splice(this.released.indexOf(address), 1)[0];
    if (wanted.first < this.next || this.claimed.has(address)) return undefined;
    this.claimed.add(address);
    return address;
  }

  release(address: string): void {
    if (!this.claimed.delete(address)) this.released.push(address);
  }
}

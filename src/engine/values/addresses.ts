import { isIP } from "node:net";
import ipaddr from "ipaddr.js";
import { spelled } from "../../framework";

/** Undefined unless it is an address. Node's test is the strict one: it refuses forms such as `010.1` and `0x7f.1`. */
export const canonicalAddress = (text: string): string | undefined =>
  isIP(text) && !text.includes("%") ? ipaddr.parse(text).toString() : undefined;

/** Masked and in canonical form, or undefined unless it is a CIDR. */
export function canonicalCidr(text: string): string | undefined {
  const [, address = "", bits] = /^(.+)\/(0|[1-9]\d{0,2})$/.exec(text) ?? [];
  if (!canonicalAddress(address) || !ipaddr.isValidCIDR(text)) return undefined;
  return `${(isIP(address) === 4 ? ipaddr.IPv4 : ipaddr.IPv6).networkAddressFromCIDR(text)}/${bits}`;
}

const sameWhen = (canonical: (text: string) => string | undefined) => (a: string, b: string) =>
  (canonical(a) ?? a) === (canonical(b) ?? b);

export const sameCidr = sameWhen(canonicalCidr);
export const sameAddress = sameWhen(canonicalAddress);
/** Some lists of ranges take a bare address too. */
export const cidrType = spelled(sameWhen((text) => canonicalCidr(text) ?? canonicalAddress(text)));
export const addressType = spelled(sameAddress);

export const checkAddress = (text: string): string | undefined =>
  canonicalAddress(text) ? undefined : `${JSON.stringify(text)} is not an IP address, such as "10.0.1.1".`;

/** Refuses what is no CIDR, and one with host bits set. */
export function checkCidr(text: string): string | undefined {
  const canonical = canonicalCidr(text);
  if (canonical === undefined) {
    const trimmed = text.trim();
    const meant = canonicalCidr(trimmed) ?? canonicalCidr(`${trimmed}/${isIP(trimmed) === 4 ? 32 : 128}`);
    return `${JSON.stringify(text)} is not a CIDR. ${meant ? `Write "${meant}".` : 'Write a range such as "10.0.0.0/16".'}`;
  }
  const network = (cidr: string) => cidr.split("/")[0] ?? "";
  return sameAddress(network(text), network(canonical))
    ? undefined
    : `"${text}" has host bits set. Write "${canonical}".`;
}

/** Whether an address or a CIDR reaches outside a range. False if either is missing or is none. */
export function liesOutside(value: string | null | undefined, range: string | null | undefined): boolean {
  const cidr = value?.includes("/") ? value : `${value}/${value?.includes(":") ? 128 : 32}`;
  const [inner, outer] = [cidr, range ?? ""].map(canonicalCidr);
  if (!inner || !outer) return false;
  const [[address, bits], [network, networkBits]] = [ipaddr.parseCIDR(inner), ipaddr.parseCIDR(outer)];
  return address.kind() !== network.kind() || bits < networkBits || !address.match(network, networkBits);
}

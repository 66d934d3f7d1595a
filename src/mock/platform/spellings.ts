// Other spellings of a value that keep its meaning. Each gives back a value that it does not understand.
import { formatAddress, formatCidr, parseAddress, parseCidr } from "./addresses";

/** `owner` is the object that has the value as a field. */
export type Spelling = (value: unknown, owner: Record<string, unknown>) => unknown;
/** By the name of a field, at any depth of a reply. */
export type Spellings = Record<string, Spelling>;

export const text =
  (respell: (value: string) => string): Spelling =>
  (value) =>
    typeof value === "string" ? respell(value) : value;

export const each =
  (spelling: Spelling): Spelling =>
  (value, owner) =>
    Array.isArray(value) ? value.map((item) => spelling(item, owner)) : value;

/** For a list whose order means nothing. */
export const reversed = (value: unknown) => (Array.isArray(value) ? value.toReversed() : value);

/** An address or a CIDR in its shortest form. A CIDR loses its host bits. */
export const address = text((value) => {
  const [single, block] = [parseAddress(value), parseCidr(value)];
  return single ? formatAddress(single, single.first) : block ? formatCidr(block) : value;
});
export const addressSet: Spelling = (value, owner) => reversed(each(address)(value, owner));

export const lowerCase = text((value) => value.toLowerCase());

/** A single label gets no final dot, since it may be relative. */
export const absoluteName = (name: string) => name.toLowerCase().replace(/(?<=\.[^.]+)$/, ".");

export const fullVersion = text((version) => (version ? `${version}.4` : version));

export const rewrappedPem = text((pem) =>
  pem.replace(
    /(?<=-----BEGIN [A-Z ]+-----)[\w+/=\s]+(?=-----END)/g,
    (base64) => `\n${base64.replace(/\s/g, "").replace(/.{1,76}/g, "$&\n")}`,
  ),
);

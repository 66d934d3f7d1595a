import { base58, hex } from "@scure/base";

export const ID_FORMATS = ["uuid", "public"] as const;
export type IdFormat = (typeof ID_FORMATS)[number];

/** Writes a stored UUID in the spelling that the caller asked for. With an empty prefix it stays a UUID. */
export type Spell = (prefix: string, uuid: string | undefined) => string | undefined;

export function publicId(prefix: string, uuid: string): string {
  return `${prefix}_${base58.encode(hex.decode(uuid.replaceAll("-", ""))).padStart(22, "1")}`;
}

export function speller(format: IdFormat): Spell {
  return (prefix, uuid) => (uuid !== undefined && prefix && format === "public" ? publicId(prefix, uuid) : uuid);
}

/** The UUID behind either spelling. Other text, a public ID of another kind included, matches no object. */
export function toUuid(prefix: string, id: string): string {
  const [, given, body] = /^([a-z][a-z\d]*)_([1-9A-HJ-NP-Za-km-z]{22})$/.exec(id) ?? [];
  if (body === undefined || given !== prefix) return id.toLowerCase();
  const digits = hex.encode(base58.decode(body)).replace(/^0+/, "").padStart(32, "0");
  return digits.replace(/^(.{8})(.{4})(.{4})(.{4})(.{12})$/, "$1-$2-$3-$4-$5");
}

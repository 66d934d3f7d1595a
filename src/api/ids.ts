const BASE58 = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz";
const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;
const PUBLIC_ID = /^([a-z][a-z\d]*)_([1-9A-HJ-NP-Za-km-z]{22})$/;

/** An ID has two spellings: a UUID, and `prefix_` followed by the same 128 bits in base 58. */
function parseId(id: string): { key: string; kind?: string } {
  if (UUID.test(id)) return { key: `#${BigInt(`0x${id.replaceAll("-", "")}`)}` };
  const [, prefix, digits] = PUBLIC_ID.exec(id) ?? [];
  if (!digits) return { key: id };
  const bits = [...digits].reduce((sum, digit) => sum * 58n + BigInt(BASE58.indexOf(digit)), 0n);
  return { key: `#${bits}`, kind: prefix === "isn" ? "img" : prefix };
}

/** The same for both spellings of an ID, for looking objects of one kind up. */
export const idKey = (id: string): string =>
  id
    .split("/")
    .map((part) => parseId(part).key)
    .join("/");

/** Whether two IDs, plain or joined by `/`, name one object. Null names none. */
export function sameId(a: string | null | undefined, b: string | null | undefined): boolean {
  if (a == null || b == null) return false;
  if (a === b) return true;
  const [left, right] = [a.split("/").map(parseId), b.split("/").map(parseId)];
  return (
    left.length === right.length &&
    left.every(({ key, kind }, at) => key === right[at]?.key && (!kind || (right[at].kind ?? kind) === kind))
  );
}

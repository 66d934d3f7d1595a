import { spelled } from "../../framework";

const plainHostName = (name: string) => name.toLowerCase().replace(/\.$/, "");

/** A host name, in any letter case and with or without its final dot. */
export const sameHostName = (a: string, b: string): boolean => plainHostName(a) === plainHostName(b);
export const hostNameType = spelled(sameHostName);

/** A version such as `16`, which the platform may report more exactly, as `16.4`. */
export const versionType = spelled((a, b) => a.startsWith(`${b}.`) || b.startsWith(`${a}.`));

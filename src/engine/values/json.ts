import { isDeepStrictEqual } from "node:util";
import { spelled } from "../../framework";

/** `trim` also drops the byte order mark of a file that was saved on Windows. */
export const parseJson = (text: string): unknown => JSON.parse(text.trim());

/** JSON text, in any layout and order of keys. `meaningOf` takes out what else the platform may rewrite. */
export const jsonType = (meaningOf: (json: unknown) => unknown) =>
  spelled((a, b) => {
    try {
      return isDeepStrictEqual(meaningOf(parseJson(a)), meaningOf(parseJson(b)));
    } catch {
      return false;
    }
  });

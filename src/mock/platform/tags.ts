import * as v from "valibot";
import { invalid } from "./refusal";

export type Tags = Record<string, string>;

// v.record would drop keys such as "constructor", which are ordinary tags.
export const tagMap = v.custom<Tags>(
  (input) =>
    typeof input === "object" &&
    input !== null &&
    !Array.isArray(input) &&
    Object.values(input).every((value) => typeof value === "string"),
  "must be a map of strings",
);
export const optionalTags = v.nullish(tagMap);

/** Gives the tags that a service stores for those that it was sent, or refuses them. */
export type TagRules = (tags: Tags) => Tags;

/** Tag rules that refuse too many keys, and each tag for which `problemWith` gives a text. */
export function tagRules(maxKeys: number, problemWith: (key: string, value: string) => string | false): TagRules {
  return (tags) => {
    const entries = Object.entries(tags);
    if (entries.length > maxKeys) throw invalid("tags", `at most ${maxKeys} keys are allowed`);
    for (const [key, value] of entries) {
      const problem = problemWith(key, value);
      if (problem) throw invalid("tags", `key ${JSON.stringify(key)} ${problem}`);
    }
    return tags;
  };
}

/** The rules of VPCs, which several services share. */
export const networkTags = tagRules(Infinity, (key) => key.startsWith("frostmoln_") && "has a reserved prefix");

/** The rules of gateways and SSH keys, which most newer types share. */
export const strictTags = tagRules(
  32,
  (key, value) =>
    (/^frostmoln[_-]/i.test(key) && "has a reserved prefix") ||
    (!/^[a-z\d]([\w.:/-]{0,62}[a-z\d])?$/i.test(key) &&
      "must be 1 to 64 ASCII letters, digits and ._:/-, with a letter or digit at both ends") ||
    (Buffer.byteLength(value) > 256 && "has a value over 256 bytes") ||
    (/[\p{Cc}\p{Bidi_Control}]/u.test(value) && "has a control character in its value"),
);

const RESERVED_DEFAULT =
  /^(frostmoln[_-]|__|os_|instance_|nova_|((request|customer|project|tenant)-id|created-at|acl|storage-class|quota-bytes|cors-config)$)/i;

export const tenantDefaultTags = tagRules(
  10,
  (key, value) =>
    (RESERVED_DEFAULT.test(key) && "is reserved") ||
    (!/^[a-z\d]([\w.:-]{0,62}[a-z\d])?$/i.test(key) &&
      "must be 1 to 64 letters, digits and ._:-, with a letter or digit at both ends") ||
    (!/^[\w +.:/@=-]{0,255}$/.test(value) && "must have a value of at most 255 letters, digits, spaces and +-._:/@="),
);

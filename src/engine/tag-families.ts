import type { Tags } from "../api/shapes";

/** The platform's services each have rules of their own for tags. */
export interface TagFamily {
  /** Keys of the platform's own, which are never shown or sent. */
  readonly reserved: RegExp;
  readonly most?: number;
  problemWith?(key: string, value: string): string | undefined;
}

const bytes = (text: string) => Buffer.byteLength(text);

export const instanceTags: TagFamily = {
  reserved: /^(frostmoln[_-]|__|os_|instance_|nova_)/,
  problemWith(key, value) {
    if (key.includes("/")) return `has a "/", which the platform refuses. Write "${key.replaceAll("/", ":")}" instead`;
    return bytes(value) > 255 ? "has a value of more than 255 bytes" : undefined;
  },
};

export const networkTags: TagFamily = { reserved: /^frostmoln_/ };

export const storageTags: TagFamily = { reserved: /^frostmoln[_-]|^(request|customer|project)-id$/ };

export const gatewayAndKeyTags: TagFamily = {
  reserved: /^frostmoln[_-]/i,
  most: 32,
  problemWith(key, value) {
    if (bytes(key) > 64 || !/^[\p{L}\p{N}]([\p{L}\p{N}._:/-]*[\p{L}\p{N}])?$/u.test(key)) {
      return "needs a key of 1 to 64 letters, digits and . _ : / -, with a letter or digit at both ends";
    }
    if (bytes(value) > 256) return "has a value of more than 256 bytes";
    return /[\p{Cc}\u202a-\u202e\u2066-\u2069]/u.test(value) ? "has a control character in its value" : undefined;
  },
};

export function checkTags({ reserved, most = Infinity, problemWith }: TagFamily, tags: Tags): string | undefined {
  if (tags.size > most) return `There are ${tags.size} tags, and the platform takes at most ${most}.`;
  const problems = [...tags].flatMap(([key, value]) => {
    const problem = reserved.test(key)
      ? "has a key that the platform reserves. Choose another"
      : problemWith?.(key, value);
    return problem ? [`The tag ${JSON.stringify(key)} ${problem}.`] : [];
  });
  return problems.join("\n") || undefined;
}

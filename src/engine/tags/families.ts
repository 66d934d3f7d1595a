import type { Api } from "../../api/api";
import type { Tags } from "../../api/shapes";
import type { Values } from "../../framework";

/** The platform's services each have rules of their own for tags. */
export interface TagFamily {
  /** Keys of the platform's own, which are never shown or sent. */
  readonly reserved: RegExp;
  readonly most?: number;
  problemWith?(key: string, value: string): string | undefined;
  /** The field that has the tags, if it is not `tags`. */
  readonly field?: string;
  /** The field that a create sends them in, if that is another. */
  readonly createField?: string;
  /** A flag that an update sends to remove the last tag, where an empty set would be ignored. */
  readonly clearField?: string;
  /** A flag with which a reply says that it could not read them. */
  readonly unavailableField?: string;
  /** Tags that the platform copies onto a new object, beside the tenant's defaults. */
  inherited?(known: Values, api: Api): Promise<Tags>;
}

/** The rules of VPCs and of what is in them. */
export const looseTags: TagFamily = { reserved: /^frostmoln_/ };

/** The rules of most services. */
export const strictTags: TagFamily = {
  reserved: /^frostmoln[_-]/i,
  most: 32,
  problemWith(key, value) {
    if (!/^[A-Za-z\d]([\w.:/-]{0,62}[A-Za-z\d])?$/.test(key)) {
      return "needs a key of 1 to 64 ASCII letters, digits and . _ : / -, with a letter or digit at both ends";
    }
    if (Buffer.byteLength(value) > 256) return "has a value of more than 256 bytes";
    return /[\p{Cc}\p{Bidi_Control}]/u.test(value) ? "has a control character in its value" : undefined;
  },
};

export const visibleTags = ({ reserved }: TagFamily, tags: Tags): Tags =>
  new Map([...tags].filter(([key]) => !reserved.test(key)));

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

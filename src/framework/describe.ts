import type { Attribute } from "./attributes";

/** An attribute's description, with the sentences that follow from its declaration. */
export const describeAttribute = ({ doc, fallback, replace }: Attribute): string =>
  [
    doc,
    fallback !== undefined && `Defaults to \`${JSON.stringify(fallback)}\`.`,
    replace && `Changing it replaces the resource: ${replace}.`,
  ]
    .filter(Boolean)
    .join(" ");

/** Another block, or one of its attributes. Its label is only known once all blocks are. */
export interface Reference {
  readonly kind: "reference";
  readonly to: { readonly address: string };
  readonly attribute?: string;
}

export type Expression =
  | null
  | string
  | number
  | boolean
  | Reference
  | { readonly kind: "keyword"; readonly text: string }
  | { readonly kind: "template"; readonly parts: readonly (string | Reference)[] }
  | { readonly kind: "list"; readonly items: readonly Expression[]; readonly isOrdered: boolean }
  | { readonly kind: "object"; readonly entries: readonly Argument[] }
  | { readonly kind: "call"; readonly name: string; readonly argument: Expression };

export type Argument = readonly [name: string, value: Expression];

export const referenceTo = (to: Reference["to"], attribute?: string): Reference => ({
  kind: "reference",
  to,
  attribute,
});

export const keyword = (text: string): Expression => ({ kind: "keyword", text });

export const listOf = (items: readonly Expression[], isOrdered = true): Expression => ({
  kind: "list",
  items,
  isOrdered,
});

export const objectOf = (entries: readonly Argument[]): Expression => ({ kind: "object", entries });

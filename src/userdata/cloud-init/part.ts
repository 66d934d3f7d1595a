import { effectiveType } from "./formats";

export interface PartInput {
  content: string;
  contentType?: string;
  filename?: string;
  mergeType?: string;
}

export interface Part extends PartInput {
  /** Its name in messages. */
  source: string;
  index: number;
  /** What cloud-init would take it for. */
  type: string;
}

/** Drops what would hide a part's header from cloud-init: a byte order mark, or whitespace before `#!`. */
export function preparePart(input: PartInput, index: number): Part {
  const content = input.content.replace(/^\ufeff/, "").replace(/^\s+(?=#!)/, "");
  return { ...input, content, index, source: `part[${index}]`, type: effectiveType(content, input.contentType) };
}

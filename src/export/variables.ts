import type { Value } from "../framework";
import { type Argument, keyword } from "./expression";
import { argumentLines, blockText } from "./hcl";

export class Variable {
  /** Given once the blocks have their labels. */
  name = "";

  constructor(
    /** What its name ends in. */
    readonly subject: string,
    readonly description: string,
    readonly fallback: Extract<Value, string | null>,
    readonly isSensitive: boolean,
  ) {}

  get address(): string {
    return `var.${this.name}`;
  }
}

export function variableText({ name, description, fallback, isSensitive }: Variable): string {
  const entries: Argument[] = [
    ["description", description],
    ["type", keyword("string")],
    ["default", fallback],
  ];
  return blockText(`variable "${name}"`, argumentLines(isSensitive ? [...entries, ["sensitive", true]] : entries));
}

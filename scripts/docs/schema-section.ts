import { type Attribute, ownerOf, type Schema } from "../../src/framework/attributes";
import { describeAttribute } from "../../src/framework/describe";
import { type AnyType, nestedSchema } from "../../src/framework/types";

const capitalized = (word: string) => word.charAt(0).toUpperCase() + word.slice(1);

export function typeLabel(type: AnyType): string {
  if ("element" in type) return `${capitalized(type.kind)} of ${typeLabel(type.element)}`;
  return type.kind === "bool" ? "Boolean" : capitalized(type.kind);
}

function facts(attribute: Attribute, withOwner: boolean): string {
  const { block, type, sensitive, deprecated } = attribute;
  const label = block ? (type.kind === "list" ? "Block List" : "Block") : typeLabel(type);
  const owner = withOwner && !(block && !attribute.local) && ownerOf(attribute);
  return [label, sensitive && "Sensitive", deprecated && "Deprecated", owner].filter(Boolean).join(", ");
}

function groupOf({ mode, block }: Attribute): string {
  if (mode === "computed") return "Read-Only";
  return mode === "required" && !block ? "Required" : "Optional";
}

interface SectionOptions {
  readonly withOwners?: boolean;
  /** Where Terraform keeps these attributes. Each secret says so, since "Sensitive" is easily taken for more. */
  readonly storedIn?: string;
}

/** Attributes grouped as the Terraform Registry does it, then a section for each nested schema. */
export function schemaSection(schema: Schema, options: SectionOptions = {}, path: string[] = []): string {
  const { withOwners = false, storedIn } = options;
  const anchor = (name: string) => ["nested", ...path, name].join("--");
  const groups = ["Required", "Optional", "Read-Only"].flatMap((group) => {
    const lines = Object.entries(schema)
      .filter(([, attribute]) => groupOf(attribute) === group)
      .map(([name, attribute]) => {
        const link = nestedSchema(attribute.type) ? ` See [below](#${anchor(name)}).` : "";
        const isStoredSecret = storedIn && attribute.sensitive && attribute.mode !== "writeOnly";
        const stored = isStoredSecret ? ` It is stored in ${storedIn}.` : "";
        return `- \`${name}\` (${facts(attribute, withOwners)}) ${describeAttribute(attribute)}${stored}${link}`;
      });
    return lines.length > 0 ? [path.length === 0 ? `### ${group}` : `${group}:`, lines.join("\n")] : [];
  });
  const nested = Object.entries(schema).flatMap(([name, { type, local }]) => {
    const inner = nestedSchema(type);
    const heading = `<a id="${anchor(name)}"></a>\n### Nested Schema for \`${[...path, name].join(".")}\``;
    return inner
      ? [heading, schemaSection(inner, { storedIn, withOwners: withOwners && !local }, [...path, name])]
      : [];
  });
  return [...groups, ...nested].join("\n\n");
}

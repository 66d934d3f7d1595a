import type { BoundSchema } from "../../src/engine";
import type { Attribute } from "../../src/framework/attributes";
import { describeAttribute } from "../../src/framework/describe";
import { type AnyType, nestedSchema } from "../../src/framework/types";

export const fileName = (typeName: string) => `${typeName.replace("frostmoln_", "")}.md`;

const capitalized = (word: string) => word.charAt(0).toUpperCase() + word.slice(1);

export function typeLabel(type: AnyType): string {
  if ("element" in type) return `${capitalized(type.kind)} of ${typeLabel(type.element)}`;
  return type.kind === "bool" ? "Boolean" : capitalized(type.kind);
}

function facts({ block, type, mode, sensitive, deprecated }: Attribute): string {
  const label = block ? (type.kind === "list" ? "Block List" : "Block") : typeLabel(type);
  const marks = [sensitive && "Sensitive", mode === "writeOnly" && "Write-only", deprecated && "Deprecated"];
  return [label, ...marks].filter(Boolean).join(", ");
}

/** Where a value comes from, for an argument that refers to other resources. */
function origin({ references, type }: BoundSchema[string], identifiers: ReadonlyMap<string, string>): string {
  const names = [references].flat().filter((one) => typeof one === "string");
  const [first] = names;
  if (!first) return "";
  const links = names.map((name) => `[\`${name}\`](../resources/${fileName(name)})`).join(" or ");
  return ` ${"element" in type ? "Each is" : "Use"} the \`${identifiers.get(first)}\` of a ${links}.`;
}

function groupOf({ mode, block }: Attribute): string {
  if (mode === "computed") return "Read-Only";
  return mode === "required" && !block ? "Required" : "Optional";
}

interface SectionOptions {
  /** For each resource type, the attribute by which others refer to it. */
  readonly identifiers?: ReadonlyMap<string, string>;
  /** Where Terraform keeps these attributes. Each secret says so, since "Sensitive" is easily taken for more. */
  readonly storedIn?: string;
}

/** Attributes grouped as the Terraform Registry does it, then a section for each nested schema. */
export function schemaSection(schema: BoundSchema, options: SectionOptions = {}, path: string[] = []): string {
  const { identifiers, storedIn } = options;
  const anchor = (name: string) => ["nested", ...path, name].join("--");
  const groups = ["Required", "Optional", "Read-Only"].flatMap((group) => {
    const lines = Object.entries(schema)
      .filter(([, attribute]) => groupOf(attribute) === group)
      .map(([name, attribute]) => {
        const link = nestedSchema(attribute.type) ? ` See [below](#${anchor(name)}).` : "";
        const isStoredSecret = storedIn && attribute.sensitive && attribute.mode !== "writeOnly";
        const stored = isStoredSecret ? ` It is stored in ${storedIn}.` : "";
        // What replaces a resource has a section of its own.
        const description = describeAttribute({ ...attribute, replace: undefined });
        const from = identifiers && attribute.mode !== "computed" ? origin(attribute, identifiers) : "";
        return `- \`${name}\` (${facts(attribute)}) ${description}${from}${stored}${link}`;
      });
    return lines.length > 0 ? [path.length === 0 ? `### ${group}` : `${group}:`, lines.join("\n")] : [];
  });
  const nested = Object.entries(schema).flatMap(([name, { type }]) => {
    const inner = nestedSchema(type);
    const heading = `<a id="${anchor(name)}"></a>\n### Nested Schema for \`${[...path, name].join(".")}\``;
    return inner ? [heading, schemaSection(inner, options, [...path, name])] : [];
  });
  return [...groups, ...nested].join("\n\n");
}

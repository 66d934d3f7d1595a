import type { Schema } from "./attributes";
import type { Report } from "./diagnostics";
import type { AnyType } from "./types";
import { formatPath, isKnown, isObject, type Path, type Value, type Values } from "./value";
import { mapChildren } from "./walk";

export interface Validated {
  readonly attributes: Schema;
  validate?(config: Values, report: Report): void;
}

/** Each attribute's own check, then the rules between attributes. Unknowns are skipped, and checked again at apply. */
export function validateConfig(type: Validated, config: Values, report: Report): void {
  let valid = true;
  const refuse = (path: Path, detail: string) => {
    const [name, ...rest] = path;
    valid = false;
    if (typeof name === "string") report.error(`Invalid ${formatPath(path)}`, detail, [name, ...rest]);
  };

  /** Returns whether the value is free of the null elements that its TypeScript type rules out. */
  const visit = (of: AnyType, value: Value, path: Path): boolean => {
    if (of.kind === "object" && of.attributes && isObject(value)) return visitAll(of.attributes, value, path);
    if (of.kind === "dynamic") return true;
    let whole = true;
    mapChildren(of, value, (childType, child, step) => {
      if (child === null && !childType.nullable) {
        refuse(of.kind === "set" ? path : [...path, step], "An element is null. Give it a value or leave it out.");
        whole = false;
      } else whole = visit(childType, child, [...path, step]) && whole;
      return child;
    });
    return whole;
  };

  const visitAll = (schema: Schema, values: Values, path: Path): boolean =>
    Object.entries(schema)
      .map(([name, attribute]) => {
        const value = values[name] ?? null;
        if (value === null) return true;
        if (!visit(attribute.type, value, [...path, name])) return false;
        const problem = attribute.check && isKnown(value) ? attribute.check(value) : undefined;
        if (problem) refuse([...path, name], problem);
        return true;
      })
      .every(Boolean);

  visitAll(type.attributes, config, []);
  if (valid) type.validate?.(config, report);
}

export function refuseWriteOnly(schema: Schema, config: Values, report: Report): void {
  for (const [name, { mode }] of Object.entries(schema)) {
    if (mode !== "writeOnly" || config[name] === null) continue;
    report.error(
      "Write-only arguments need Terraform 1.11 or later",
      `${name} is write-only, which this version of Terraform or OpenTofu does not support. Upgrade to 1.11 or later.`,
    );
  }
}

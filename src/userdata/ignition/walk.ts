import { asList, isValues, type ObjectShape, type Shape, type Values } from "./fields";

/** Visits every object of a document, with its shape. */
export function walk(shape: Shape, value: unknown, visit: (shape: ObjectShape, values: Values) => void): void {
  if (shape.kind === "list") for (const item of asList(value)) walk(shape.item, item, visit);
  if (shape.kind !== "object" || !isValues(value)) return;
  visit(shape, value);
  for (const name in value) {
    const field = shape.fields.get(name);
    if (field) walk(field, value[name], visit);
  }
}

/** Whether a value sets anything. */
export function hasContent(value: unknown): boolean {
  return isValues(value) ? Object.values(value).some(hasContent) : value !== undefined;
}

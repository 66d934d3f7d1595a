// One object's resource block, and the values that it gets.

import type { ExportRules, Tenant, TenantObject } from "../engine";
import { isBlank, isMap, type Value, type Values } from "../framework";
import { equivalent } from "../framework/equality";
import { generateConfig } from "../framework/generate-config";
import type { Expression } from "./expression";
import type { DataBlock } from "./lookups";
import type { Variable } from "./variables";

export class ResourceBlock {
  label = "";
  readonly expressions = new Map<string, Expression>();
  readonly variables: Variable[] = [];
  readonly lookups = new Set<DataBlock>();
  /** The blocks that its expressions refer to. */
  readonly refersTo = new Set<ResourceBlock>();
  readonly dependsOn = new Set<ResourceBlock>();

  constructor(
    readonly object: TenantObject,
    readonly rules: ExportRules,
    /** Its arguments. One that a variable stands for has that variable's default here. */
    readonly config: Values,
    /** The arguments that variables stand for, each with what it is. */
    readonly asked: ReadonlyMap<string, string>,
    /** The arguments that are only for a create. */
    readonly ignored: readonly string[],
  ) {}

  get address(): string {
    return `${this.object.type.name}.${this.label}`;
  }
}

export async function resourceBlockOf(object: TenantObject, rules: ExportRules, tenant: Tenant) {
  const { type, state } = object;
  const config: Record<string, Value> = { ...generateConfig(type.resource, state) };
  const own = (await rules.arguments?.(object, tenant)) ?? {};
  const described = (await rules.variables?.(object, tenant)) ?? {};
  const asked = new Map<string, string>();
  const ignored: string[] = [];

  for (const [name, attribute] of Object.entries(type.resource.attributes)) {
    const shown = config[name] ?? null;
    const override = own[name];
    const usual = rules.defaults?.[name];
    const description = described[name] || (attribute.sensitive && !isBlank(shown) && name);
    if (description) {
      asked.set(name, description);
      // These defaults pass validation, and fail the plan of a create that needs the value.
      if (isMap(shown)) config[name] = new Map([...shown.keys()].map((key) => [key, ""]));
      else config[name] = attribute.mode === "required" ? "" : null;
    } else if (override !== undefined) config[name] = override;
    else if (usual !== undefined && equivalent(attribute.type, shown, usual)) config[name] = null;
    if (description || (override ?? null) !== null) ignored.push(name);
  }
  return new ResourceBlock(object, rules, config, asked, ignored);
}

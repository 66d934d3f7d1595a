// A configuration is an object whose keys are addresses, such as "frostmoln_vpc.main", plus "provider".
import { conform, isOpaque, mapValues, UNKNOWN } from "./values";

export class Reference {
  constructor(text) {
    const steps = text.split(".");
    const length = /^(data|ephemeral)\./.test(text) ? 3 : 2;
    this.text = text;
    this.address = steps.slice(0, length).join(".");
    this.steps = steps.slice(length);
  }
}

/** Another block's attribute, such as `ref("frostmoln_vpc.main.id")` or `ref("data.frostmoln_x.all.items.0.id")`. */
export const ref = (text) => new Reference(text);

export function replaceReferences(value, replace) {
  if (value instanceof Reference) return replace(value);
  if (isOpaque(value)) return value;
  const inner = (each) => replaceReferences(each, replace);
  return Array.isArray(value) ? value.map(inner) : mapValues(value, inner);
}

export function parseAddress(address, schemas) {
  const [typeName, mode = "resource"] = address.split(".").slice(0, -1).reverse();
  const type = schemas[mode]?.[typeName];
  if (!type) throw new Error(`${address}: the provider has no such type.`);
  return { address, mode, typeName, type };
}

/** The blocks by address. `needs` are the blocks that one names, and `dependencies` all that it stands on. */
export function parseBlocks({ provider: _, ...configuration }, schemas) {
  const blocks = new Map();
  for (const [address, body] of Object.entries(configuration)) {
    if (!body) continue;
    const { lifecycle = {}, depends_on = [], ...values } = body;
    const needs = new Set(depends_on);
    replaceReferences(values, (reference) => needs.add(reference.address));
    blocks.set(address, { ...parseAddress(address, schemas), values, lifecycle, needs: [...needs] });
  }
  const dependenciesOf = (address, trail) => {
    const block = blocks.get(address);
    if (!block) throw new Error(`${trail.at(-1)} refers to ${address}, which is not in the configuration.`);
    if (trail.includes(address)) throw new Error(`Cycle: ${trail.join(", ")}`);
    block.dependencies ??= [
      ...new Set(block.needs.flatMap((need) => [need, ...dependenciesOf(need, [...trail, address])])),
    ];
    return block.dependencies;
  };
  for (const address of blocks.keys()) dependenciesOf(address, []);
  // Terraform forces create_before_destroy on all that such a resource stands on.
  for (const block of blocks.values()) {
    if (!block.lifecycle.create_before_destroy) continue;
    for (const address of [block.address, ...block.dependencies]) blocks.get(address).createsFirst = true;
  }
  return blocks;
}

/** A block's arguments. `valueAt` gives the object at an address. */
export function evaluate({ address, type, values }, valueAt) {
  const resolve = ({ address: target, steps, text }) =>
    steps.reduce((value, step) => {
      if (value === UNKNOWN) return value;
      if (value?.[step] === undefined) throw new Error(`${address} refers to ${text}, which does not exist.`);
      return value[step];
    }, valueAt(target));
  return conform(type, replaceReferences(values, resolve), address);
}

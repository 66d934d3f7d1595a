// Finds the secret attributes in the provider's schema, and turns blocks into a configuration that feeds them from variables.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../../scripts/paths";
import { ref } from "./every-secret";

const CATALOGS = {
  resource: "resource_schemas",
  data: "data_source_schemas",
  ephemeral: "ephemeral_resource_schemas",
  action: "action_schemas",
  list: "list_resource_schemas",
};
const PAGES = { resource: "resources", data: "data-sources", action: "actions" };

function secretsOf({ attributes = {}, block_types = {} }, outer = []) {
  return [
    ...Object.entries(attributes).flatMap(([name, { sensitive, write_only, computed, nested_type }]) => {
      const path = [...outer, name];
      return sensitive || write_only ? { path, write_only, computed } : secretsOf(nested_type ?? {}, path);
    }),
    ...Object.entries(block_types).flatMap(([name, { block }]) => secretsOf(block, [...outer, name])),
  ];
}

/** Every sensitive or write-only attribute. `isStored` is whether Terraform keeps it: in state, or for an action in a plan. */
export function secretAttributes(schema) {
  const types = Object.entries(CATALOGS).flatMap(([kind, catalog]) =>
    Object.entries(schema[catalog]).map(([type, { block }]) => [kind, type, block]),
  );
  return [["provider", "frostmoln", schema.provider.block], ...types].flatMap(([kind, type, block]) =>
    secretsOf(block).map((secret) => ({
      ...secret,
      kind,
      type,
      name: [kind, type, ...secret.path].join("."),
      isStored: kind in PAGES && !secret.write_only,
    })),
  );
}

/** Whether the reference page says so, where it lists the attribute. */
export function isSaidToBeStored({ kind, type, path }) {
  const page = readFileSync(join(ROOT, "docs", PAGES[kind], `${type.replace("frostmoln_", "")}.md`), "utf8");
  return new RegExp(`^- \`${path.at(-1)}\` .*It is stored in`, "m").test(page);
}

export const valueAt = (object, path) => path.reduce((inner, name) => inner?.[name], object);

/** The names of the blocks that can have this attribute, each with its arguments. */
export const blocksWith = (blocks, { kind, type }) =>
  Object.entries(blocks).filter(([address]) => address.startsWith(`${kind}.${type}.`));

/**
 * Moves each secret argument into a variable, which is ephemeral where Terraform allows that. None is declared
 * sensitive, since Terraform would then hide it whatever the provider does.
 */
export function plant(given, attributes) {
  const blocks = structuredClone(given);
  const [variable, env, planted] = [{}, {}, []];
  for (const attribute of attributes) {
    for (const [address, values] of blocksWith(blocks, attribute)) {
      const value = valueAt(values, attribute.path);
      if (value === undefined) continue;
      const name = `secret_${planted.length}`;
      const isMap = typeof value === "object";
      variable[name] = { type: isMap ? "map(string)" : "string", ephemeral: !attribute.isStored };
      env[`TF_VAR_${name}`] = isMap ? JSON.stringify(value) : value;
      valueAt(values, attribute.path.slice(0, -1))[attribute.path.at(-1)] = ref(`var.${name}`);
      planted.push({ attribute, address, value: isMap ? Object.values(value)[0] : value });
    }
  }
  const configuration = Object.entries(blocks).map(([address, values]) => {
    const [kind, type, name] = address.split(".");
    return {
      [kind]: { [type]: kind === "provider" ? values : { [name]: kind === "action" ? { config: values } : values } },
    };
  });
  return { configuration: [{ variable }, ...configuration], env, planted };
}

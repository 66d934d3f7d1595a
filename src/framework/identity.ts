import { required, type Schema } from "./attributes";
import { withDefaults } from "./defaults";
import { Failure } from "./diagnostics";
import type { AnyResource } from "./resource";
import { string } from "./types";
import type { Values } from "./value";

type Identified = Pick<AnyResource<never>, "attributes" | "identity" | "parseImportId">;

export const identitySchema = ({ attributes, identity = [] }: Identified): Schema =>
  Object.fromEntries(identity.map((name) => [name, required(string, attributes[name]?.doc ?? "")]));

/** Derived from state in every answer, so state from before identities existed gets one too. */
export function identityOf({ identity }: Identified, state: Values | null): Values | null {
  if (!identity || !state || !identity.every((name) => typeof state[name] === "string")) return null;
  return Object.fromEntries(identity.map((name) => [name, state[name] ?? null]));
}

export const importSyntax = ({ identity = [] }: Identified): string => identity.map((name) => `{${name}}`).join("/");

/** Just enough state to read the object by. */
export function stateToImport(resource: Identified, typeName: string, id: string, identity: Values | null): Values {
  if (!resource.identity) {
    throw new Failure(`${typeName} cannot be imported`, "Declare it in the configuration and apply instead.");
  }
  const known = identity ?? resource.parseImportId?.(id) ?? splitImportId(resource.identity, id);
  if (Object.values(known).some((part) => part === "" || part === "." || part === "..")) {
    throw new Failure(
      "Invalid import ID",
      `${typeName} is imported by ${importSyntax(resource)}, and no part may be missing, "." or "..". Got ${JSON.stringify(identity ?? id)}.`,
    );
  }
  return withDefaults(resource.attributes, known);
}

/** The last part takes the rest, since it may hold a slash itself, as a CIDR does. */
function splitImportId(names: readonly string[], id: string): Values {
  const parts = id.split("/");
  const part = (index: number) => (index === names.length - 1 ? parts.slice(index).join("/") : (parts[index] ?? ""));
  return Object.fromEntries(names.map((name, index) => [name, part(index)]));
}

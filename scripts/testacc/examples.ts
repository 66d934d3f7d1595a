// The examples: which service each belongs to, what it stands on, and which ones are left out.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as services from "../../src/services";
import { ROOT } from "../paths";
import { REGISTRY_LOOKUP } from "./registry";

export interface Example {
  /** Its folder's name, without `frostmoln_`. */
  readonly name: string;
  /** Null if it is only there for another example to stand on. */
  readonly service: string | null;
  /** All of its `.tf` files. */
  readonly source: string;
  /** The addresses of its resources and data sources. */
  readonly addresses: readonly string[];
}

const typesByService = Object.entries(services).map(([name, { resources }]) => ({
  name,
  types: Object.keys(resources ?? {}),
}));
export const SERVICES = typesByService.filter(({ types }) => types.length > 0).map(({ name }) => name);

/** What an example refers to, and what the run has in its place. */
const SUBSTITUTES: { readonly [example: string]: (source: string) => string } = {
  instance_port_security_groups: (source) =>
    source.replaceAll("var.router.", "frostmoln_public_ip_association.router."),
  container_registry_credential: (source) =>
    source.replaceAll("frostmoln_container_registry.main", "data.$&") + REGISTRY_LOOKUP,
  // The sweep finds a run's key through the run's other objects, so the VPC must outlive the key.
  ssh_key: (source) => source.replace(/^resource "frostmoln_ssh_key".*/m, "$&\n  depends_on = [frostmoln_vpc.main]"),
};

function readExample(directory: string, name: string, service: string | null): Example {
  const files = readdirSync(directory).filter((file) => file.endsWith(".tf"));
  const written = files.map((file) => readFileSync(join(directory, file), "utf8")).join("\n");
  const source = (SUBSTITUTES[name]?.(written) ?? written).replace(/^output "/gm, `output "${name}_`);
  const addresses = [...source.matchAll(/^(resource|data) "(\w+)" "([\w-]+)"/gm)].map(
    ([, mode, type, label]) => `${mode === "data" ? "data." : ""}${type}.${label}`,
  );
  return { name, service, source, addresses };
}

/** One for each resource type, and the two in the folder beside this file. */
export function readExamples(): Example[] {
  const documented = typesByService.flatMap(({ name, types }) =>
    types.map((type) => readExample(join(ROOT, "examples/resources", type), type.replace("frostmoln_", ""), name)),
  );
  const own = (name: string, service: string | null) => readExample(join(__dirname, "examples", name), name, service);
  return [...documented, own("volume_restore", "storage"), own("router", null)];
}

/** The examples, and all that they refer to, directly or not. */
export function withDependencies(examples: readonly Example[], all: readonly Example[]): Example[] {
  const needed = new Set(examples);
  for (const { source } of needed) {
    const references = new Set(source.replace(/^\s*#.*/gm, "").match(/\b(data\.)?frostmoln_\w+\.[\w-]+/g));
    for (const other of all) if (other.addresses.some((address) => references.has(address))) needed.add(other);
  }
  return [...needed];
}

export interface Account {
  readonly usesApiKey: boolean;
  readonly hasRegistry: boolean;
}

export function whyLeftOut({ name }: Example, account: Account): string | undefined {
  switch (name) {
    case "tenant_default_tags":
    case "container_registry_retention":
      return "it is a setting of the whole tenant";
    case "container_registry_cache":
      return "a tenant has one cache for each upstream, and it cannot have a test name";
    case "tag_color":
      return "it is a setting of the whole organization";
    case "container_registry":
      return "a registry cannot be turned off again";
    case "container_registry_credential":
      return account.hasRegistry ? undefined : "it needs a registry that is on already";
    case "iam_policy":
    case "iam_policy_attachment":
      return account.usesApiKey ? "it needs `fm auth login`, with FROSTMOLN_API_KEY unset" : undefined;
    case "file":
    case "file_block":
    case "directory":
    case "symlink":
    case "remote_exec":
      return "it works over SSH, and makes no API request";
    default:
      return undefined;
  }
}

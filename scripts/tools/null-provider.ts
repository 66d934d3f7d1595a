import { readdirSync } from "node:fs";
import { join } from "node:path";
import { platformName } from "../../src/runtime/platform-name";
import { fromCondaForge } from "./conda";

/** The directory that holds the executable of `hashicorp/null`. */
export function nullProviderDirectory(): string {
  const prefix = fromCondaForge("terraform-provider-null", "terraform-provider-null>=3.2");
  if (!prefix) throw new Error("hashicorp/null comes from conda-forge. Put micromamba or conda on PATH.");
  const versions = join(prefix, "plugins/registry.terraform.io/hashicorp/null");
  const [version = ""] = readdirSync(versions);
  return join(versions, version, platformName);
}

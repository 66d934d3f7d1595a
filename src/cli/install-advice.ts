import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

const textOf = (path: string) => (existsSync(path) ? readFileSync(path, "utf8") : "");

/** A `provider_installation` block turns off the directories that Terraform otherwise searches unasked. */
export function mirrorAdvice(mirror: string, searchedUnasked: boolean, hosts: readonly string[]): string {
  const { TF_CLI_CONFIG_FILE, APPDATA } = process.env;
  const usual = ["terraform", "tofu"].map((cli) =>
    APPDATA ? join(APPDATA, `${cli}.rc`) : join(homedir(), `.${cli}rc`),
  );
  const files = TF_CLI_CONFIG_FILE ? [TF_CLI_CONFIG_FILE] : usual;
  const own = files.find((file) => /^\s*provider_installation\b/m.test(textOf(file)));
  if (searchedUnasked && !own) {
    return "terraform init and tofu init now find frostmoln/frostmoln, with no network. While it is installed here, they no longer ask a registry for the vendor's builds.";
  }

  const addresses = JSON.stringify(hosts.map((host) => `${host}/frostmoln/frostmoln`));
  const block = `  filesystem_mirror {\n    path    = ${JSON.stringify(mirror)}\n    include = ${addresses}\n  }\n  direct {\n    exclude = ${addresses}\n  }`;
  return own
    ? `${own} has a provider_installation block, so Terraform looks only where that says. The file was not changed. Make sure that the block has:\n\n${block}`
    : `Terraform does not search that directory unasked. Add this to ${files[0]}:\n\nprovider_installation {\n${block}\n}`;
}

/** For the project in the working directory, if its lock file pins another version. */
export function switchingAdvice(version: string): string {
  const lock = /provider\s+"[^"]*\/frostmoln\/frostmoln"\s*\{\s*version\s*=\s*"([^"]+)"/.exec(
    textOf(".terraform.lock.hcl"),
  );
  const pinned = lock?.[1];
  if (!pinned || pinned === version) {
    return "To switch a project that uses the vendor's provider, run this command again in its directory.";
  }
  return `The lock file here pins version ${pinned}. To switch this project:

  1. terraform state pull > before-switch.tfstate
  2. cp .terraform.lock.hcl before-switch.lock.hcl
  3. In required_providers, set frostmoln's version to "${version}".
  4. terraform init -upgrade
  5. terraform plan, which should show no changes.

To go back:

  1. Restore the version in required_providers, and: cp before-switch.lock.hcl .terraform.lock.hcl
  2. Delete the frostmoln directories listed above, and run: terraform init
  3. If you have applied since, v0.36.2 cannot read the newer state: terraform state push -force before-switch.tfstate,
     then import whatever was created in between.`;
}

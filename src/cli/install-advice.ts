import { existsSync, readFileSync } from "node:fs";
import { configurationFiles } from "./cli-directories";
import { type Installation, VENDOR_SOURCE } from "./install-flags";
import { HOSTS } from "./package-files";

const textOf = (path: string) => (existsSync(path) ? readFileSync(path, "utf8") : "");

const replacesVendor = ({ addresses }: Installation) =>
  Object.values(HOSTS).some((host) => addresses.includes(`${host}/${VENDOR_SOURCE}`));

/** A `provider_installation` block turns off the directories that Terraform otherwise searches unasked. */
export function mirrorAdvice(installation: Installation, mirror: string, searchedUnasked: boolean): string {
  const files = configurationFiles();
  const own = files.find((file) => /^\s*provider_installation\b/m.test(textOf(file)));
  if (searchedUnasked && !own) {
    const found = `terraform init and tofu init now find ${installation.source}, with no network.`;
    if (!replacesVendor(installation)) return found;
    return `${found} While it is installed here, they no longer ask a registry for the vendor's builds.`;
  }

  const addresses = JSON.stringify(installation.addresses);
  const block = `  filesystem_mirror {\n    path    = ${JSON.stringify(mirror)}\n    include = ${addresses}\n  }\n  direct {\n    exclude = ${addresses}\n  }`;
  return own
    ? `${own} has a provider_installation block, so Terraform looks only where that says. The file was not changed. Make sure that the block has:\n\n${block}`
    : `Terraform does not search that directory unasked. Add this to ${files[0]}:\n\nprovider_installation {\n${block}\n}`;
}

export function lockAdvice({ source, platforms }: Installation, mirror: string): string {
  const flags = platforms.map((platform) => `-platform=${platform}`).join(" ");
  const quoted = `'${mirror.replaceAll("'", "'\\''")}'`;
  return `To record these platforms in a project's lock file:\n\n  terraform providers lock -fs-mirror=${quoted} ${flags} ${source}`;
}

export function projectAdvice(installation: Installation, hash: string): string {
  if (!replacesVendor(installation)) {
    return `To use it beside the vendor's provider, add this to required_providers, and set provider = fm on the resources that it should serve:\n\n  fm = { source = "${installation.source}" }`;
  }
  return switchingAdvice(installation.version, hash);
}

/** For the project in the working directory, if its lock file pins another build. */
function switchingAdvice(version: string, hash: string): string {
  const block = /provider\s+"[^"]*\/frostmoln\/frostmoln"\s*\{\s*version\s*=\s*"([^"]+)"[^}]*/;
  const [lock, pinned] = block.exec(textOf(".terraform.lock.hcl")) ?? [];
  if (!lock || (pinned === version && lock.includes(hash))) {
    return "To switch a project that uses the vendor's provider, run this command again in its directory.";
  }
  // At the same version, even -upgrade insists on the hashes that are there.
  const [pin, unpin] =
    pinned === version
      ? [`another build of ${pinned}`, "Delete the frostmoln block from .terraform.lock.hcl."]
      : [`version ${pinned}`, `In required_providers, let frostmoln's version allow "${version}".`];
  return `The lock file here pins ${pin}. To switch this project:

  1. terraform state pull > before-switch.tfstate
  2. cp .terraform.lock.hcl before-switch.lock.hcl
  3. ${unpin}
  4. terraform init -upgrade
  5. FROSTMOLN_READ_ONLY=1 terraform plan, which should show no changes.

To go back:

  1. Restore the version in required_providers, and: cp before-switch.lock.hcl .terraform.lock.hcl
  2. Delete the frostmoln directories listed above, and run: terraform init
  3. If you have applied since, v0.36.2 cannot read the newer state: terraform state push -force before-switch.tfstate,
     then import whatever was created in between.`;
}

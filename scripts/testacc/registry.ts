import { openWorkspace, type Setup } from "./terraform";

export const REGISTRY_LOOKUP = 'data "frostmoln_container_registry" "main" {}\n';

/** Whether the tenant has turned its container registry on. False too if the credential may not ask. */
export async function hasRegistry(setup: Setup, signal: AbortSignal): Promise<boolean> {
  const workspace = openWorkspace(setup);
  workspace.configure({ "main.tf": REGISTRY_LOOKUP });
  await workspace.run("apply", ["-auto-approve"], signal);
  return workspace.readState()[0]?.instances[0]?.attributes.enabled === true;
}

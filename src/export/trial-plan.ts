import type { PlatformProvider } from "../engine";
import type { Context, Schema, Value } from "../framework";
import { collectDiagnostics } from "../framework/diagnostics";
import { equivalent } from "../framework/equality";
import { planChange } from "../framework/plan";
import { validateConfig } from "../framework/validate";
import type { ResourceBlock } from "./resource-block";

export type Caller = Omit<Context<Schema, PlatformProvider>, "typeName">;

/** Plans the import as Terraform would. Says what is wrong if that fails or changes anything. */
export async function whyNotImportable(block: ResourceBlock, caller: Caller): Promise<string | undefined> {
  const { type, state: prior, privateState } = block.object;
  const { resource } = type;
  const lacking = Object.keys(prior).find(
    (name) => resource.attributes[name]?.mode === "required" && prior[name] === null,
  );
  if (lacking) return `the platform does not show its ${lacking}`;
  const diagnostics = collectDiagnostics(resource.attributes);
  validateConfig(resource, block.config, diagnostics);

  const config: Record<string, Value> = { ...block.config };
  for (const name of block.ignored) config[name] = prior[name] ?? null;
  const call = { ...caller, typeName: type.name, diagnostics, warn: diagnostics.warn };
  const plan = diagnostics.failed()
    ? undefined
    : await planChange(resource, { config, prior, privateState }, call).catch((error: unknown) =>
        diagnostics.caught(error, "Cannot plan it"),
      );
  const error = diagnostics.all.find(({ severity }) => severity === "error");
  if (error || !plan) return `its plan would fail. ${error?.summary}: ${error?.detail.split("\n")[0]}`;

  const changed = Object.entries(resource.attributes)
    .filter(([name, { type }]) => !equivalent(type, plan.planned[name] ?? null, prior[name] ?? null))
    .map(([name]) => name);
  if (plan.requiresReplace.length > 0)
    return `its plan would replace it, because of ${plan.requiresReplace.join(", ")}`;
  return changed.length > 0 ? `its plan would change ${changed.join(", ")}` : undefined;
}

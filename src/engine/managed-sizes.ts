// Sizes are asked for in GB of 10^9 bytes, and allocated in steps of 2^30.
import { nullable, number } from "../framework";
import { computed } from "./attributes";

/** The platform leaves it out, or writes 0, where it does not know. */
export const byteSize = (doc: string, options?: { readonly stable: true } | { readonly changesWith: string[] }) =>
  computed(nullable(number), `${doc} Null if the platform does not say.`, { zeroIsAbsent: true, ...options });

/** The least size in GB that a resize takes: it must be more than what is allocated. */
export const leastGrowth = (allocatedBytes: number): number => Math.floor(allocatedBytes / 1e9) + 1;

export function warnOfSmallGrowth<Name extends "storage_gb" | "size_gb">(
  name: Name,
  {
    prior,
    planned,
    replacedBy,
  }: {
    readonly prior: Readonly<Record<NoInfer<Name> | "size_bytes", number | null>> | null;
    readonly planned: Readonly<Record<NoInfer<Name>, unknown>>;
    replacedBy(): readonly string[];
  },
  { warn }: { warn(summary: string, detail: string, at: NoInfer<Name>): void },
): void {
  const wanted = planned[name];
  if (!prior?.size_bytes || typeof wanted !== "number" || replacedBy().length > 0) return;
  const least = leastGrowth(prior.size_bytes);
  if (wanted <= (prior[name] ?? 0) || wanted >= least) return;
  warn(
    "The platform will probably refuse so small an increase",
    `It has ${prior.size_bytes} bytes already, which is more than ${wanted} GB. Set ${name} to ${least} or more.`,
    name,
  );
}

// Sizes are asked for in GB of 10^9 bytes, and allocated in steps of 2^30.
import { computed, nullableNonZero, type Planning } from "../../engine";

/** The platform leaves it out, or writes 0, where it does not know. */
export const byteSize = <const N extends string = never>(doc: string, changesWith: readonly N[] = []) =>
  computed(nullableNonZero, `${doc} Null if the platform does not say.`, { changesWith });

/** The least size in GB that a resize takes: it must be more than what is allocated. */
export const leastGrowth = (allocatedBytes: number): number => Math.floor(allocatedBytes / 1e9) + 1;

/** For storage that grows in place and cannot shrink. `subject` is such as "A volume". */
export function planGrowth<N extends "storage_gb" | "size_gb">(
  subject: string,
  name: N,
  { prior, planned, action, refuse, warn }: Growing<NoInfer<N>>,
): void {
  const [before, wanted] = [prior?.[name], planned[name]];
  if (action() !== "update" || !before || typeof wanted !== "number" || wanted === before) return;
  const least = leastGrowth(prior?.size_bytes ?? 0);
  if (wanted < before) {
    const detail = `Its ${name} is ${before}. Set ${name} to that or more; for less, make a new one and copy the data.`;
    refuse({ summary: `${subject} cannot shrink`, detail, at: name });
  } else if (wanted < least) {
    const detail = `It has ${prior?.size_bytes} bytes already, which is more than ${wanted} GB. Set ${name} to ${least} or more.`;
    warn("The platform will probably refuse so small an increase", detail, name);
  }
}

interface Growing<N extends string> extends Pick<Planning<Record<N, unknown>>, "action" | "refuse" | "warn"> {
  readonly prior: Readonly<Record<N | "size_bytes", number | null>> | null;
  readonly planned: Readonly<Record<N, unknown>>;
}

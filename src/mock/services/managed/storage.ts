import type { Call, Wire } from "../../http/call";
import { accept, write } from "../../http/write";
import { invalidInput, Refusal, wholeNumber } from "../../platform/refusal";
import type { Reply } from "../../platform/reply";
import { allocatedBytes } from "../../platform/sizes";
import type { Work } from "../../platform/work";
import type { Managed } from "./instance";
import { settings } from "./settings";

export const gigabytes = wholeNumber(1, 10_000);

export const sized = (storageGb: number) => ({ storageGb, sizeBytes: allocatedBytes(storageGb) });

export function checkGrowth({ storageGb = 0, sizeBytes = 0 }: Managed, wanted: number): void {
  if (wanted < storageGb) throw invalidInput(`storage cannot shrink from ${storageGb} GB`);
  if (wanted * 1e9 <= sizeBytes) {
    throw new Refusal(400, "SIZE_BELOW_ALLOCATED", `${wanted} GB is within the ${sizeBytes} bytes allocated`);
  }
}

export function answerResize<T extends Managed>(call: Call, work: Work<T>, wire: Wire<T>): Reply {
  return settings.of(call.tenant).managedOldResize
    ? write(call, work, { mode: "status", reply: () => ({ status: "resizing" }) })
    : accept(call, work, wire);
}

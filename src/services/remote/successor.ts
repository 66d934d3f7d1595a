// A destroy that meets another key goes on only if the configuration says that the machine was rebuilt. Terraform shows
// a delete no configuration, so the plan of the resource that takes its place passes that on.
import * as v from "valibot";
import { type PrivateState, slot } from "../../framework";
import type { RemoteProvider } from "./settings";
import type { SshBlock } from "./ssh-block";
import { isAnotherId, type Remembered } from "./target";

const Successor = v.object({ hostId: v.nullable(v.string()), pinnedKey: v.optional(v.string()) });
type Successor = v.InferOutput<typeof Successor>;

/** A replacement's delete gets the private state of the create's plan. */
const successorSlot = slot("successor_v1", Successor);
/** With `create_before_destroy` it does not, but then this process has planned the create already. By host and port. */
const plannedHere = new WeakMap<RemoteProvider, Map<string, Successor>>();
const nameOf = ({ host, port }: SshBlock) => `${host} ${port}`;

interface Caller {
  readonly provider: RemoteProvider;
  readonly privateState?: PrivateState;
}

export function noteSuccessor(ssh: SshBlock, pinnedKey: string | undefined, { provider, privateState }: Caller): void {
  if (!ssh.host_id && !pinnedKey) return;
  const successor = { hostId: ssh.host_id, pinnedKey };
  privateState?.set(successorSlot, successor);
  plannedHere.set(provider, (plannedHere.get(provider) ?? new Map()).set(nameOf(ssh), successor));
}

/** Whether the resource gives way to one with another `host_id`, or with a `host_key` that the host now shows. */
export function wasRebuilt({ ssh }: Remembered, shown: readonly string[], { provider, privateState }: Caller): boolean {
  const successor = privateState?.get(successorSlot) ?? (ssh ? plannedHere.get(provider)?.get(nameOf(ssh)) : undefined);
  return isAnotherId(ssh?.host_id, successor?.hostId) || shown.some((key) => key === successor?.pinnedKey);
}

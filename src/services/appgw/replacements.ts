// Most edits replace a part, and Terraform deletes the old one first. A config apply in between would have the gateway
// serve without that route or WAF policy. So it is left to the create that completes the replacement.

import * as v from "valibot";
import { idKey, sameId } from "../../api/ids";
import { type PlatformProvider, perRun } from "../../engine";
import { type Context, type PrivateState, planNote, type Schema } from "../../framework";

/** Left by the plan of each new part. Terraform hands it to the delete of the one that it replaces, even a tainted one. */
const successor = planNote("gateway_successor_v2", v.object({ gateway: v.string(), target: v.string() }));

type Noting = { readonly privateState: PrivateState };

/** `target` is what the part points at, or "". A value that is not known yet counts as another one. */
export function planSuccessor(gateway: unknown, target: unknown, { privateState }: Noting): void {
  const isKnown = typeof gateway === "string" && typeof target === "string";
  privateState.set(successor, isKnown ? { gateway, target } : undefined);
}

/** Whether this delete is half of a replacement that stays on the gateway, and points at the same. */
export function hasSuccessor(gatewayId: string, target: unknown, { privateState }: Noting): boolean {
  const next = privateState.get(successor);
  return next !== undefined && sameId(next.gateway, gatewayId) && next.target === target;
}

type Caller = Pick<Context<Schema, PlatformProvider>, "provider" | "typeName">;

/** For each gateway and type: the parts that this run has made, less those that it has deleted to replace them. */
const balances = perRun(() => new Map<string, Map<string, number>>());

function count(gatewayId: string, { provider, typeName }: Caller, step: number): number {
  const byType = balances(provider).get(idKey(gatewayId)) ?? new Map<string, number>();
  const balance = (byType.get(typeName) ?? 0) + step;
  balances(provider).set(idKey(gatewayId), byType.set(typeName, balance));
  return balance;
}

/** True if the new part takes the place of one that this run has deleted. */
export const noteCreated = (gatewayId: string, caller: Caller): boolean => count(gatewayId, caller, 1) <= 0;
export const noteDeletedForSuccessor = (gatewayId: string, caller: Caller) => count(gatewayId, caller, -1);

/** True only if this run has still to make a part. An unrelated create can hide one, which costs an early config apply. */
export const awaitsSuccessor = (gatewayId: string, { provider }: Caller): boolean =>
  [...(balances(provider).get(idKey(gatewayId))?.values() ?? [])].some((balance) => balance < 0);

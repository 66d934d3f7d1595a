// Most edits replace a part, and Terraform deletes the old one first. A config apply in between would have the gateway
// serve without that route or WAF policy. So it is left to the create that completes the replacement.

import * as v from "valibot";
import { idKey } from "../../api/ids";
import { type PlatformProvider, perRun } from "../../engine";
import { type Context, planNote, type Schema } from "../../framework";

/** Left by each plan of an existing part that stays on its gateway. A delete that finds it is half of a replacement. */
export const hasSuccessor = planNote("gateway_successor_v1", v.literal(true));

type Caller = Pick<Context<Schema, PlatformProvider>, "provider" | "typeName">;

/** For each gateway and type: the parts that this run has made, less those that it has deleted to replace them. */
const balances = perRun(() => new Map<string, Map<string, number>>());

function count(gatewayId: string, { provider, typeName }: Caller, step: number): void {
  const byType = balances(provider).get(idKey(gatewayId)) ?? new Map<string, number>();
  balances(provider).set(idKey(gatewayId), byType.set(typeName, (byType.get(typeName) ?? 0) + step));
}

export const noteCreated = (gatewayId: string, caller: Caller) => count(gatewayId, caller, 1);
export const noteDeletedForSuccessor = (gatewayId: string, caller: Caller) => count(gatewayId, caller, -1);

/** True only if this run has still to make a part. An unrelated create can hide one, which costs an early config apply. */
export const awaitsSuccessor = (gatewayId: string, { provider }: Caller): boolean =>
  [...(balances(provider).get(idKey(gatewayId))?.values() ?? [])].some((balance) => balance < 0);

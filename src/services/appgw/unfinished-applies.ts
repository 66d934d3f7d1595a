// How the next run makes good a config apply that failed or never came. A refresh notes what a resource has to do, and
// the plan goes by that note alone, so that it comes out the same when Terraform makes it again during the apply.

import * as v from "valibot";
import { idKey } from "../../api/ids";
import { isPendingCreate, perRun, withApi } from "../../engine";
import { type AnyResource, type ReadContext, type Schema, slot, UNKNOWN, type Values } from "../../framework";
import { applicationGateway } from "./gateway";
import { appliesChanges, type GatewayProvider } from "./settings";
import { hasUnusedChanges, warnIfNotInUse } from "./unused-changes";

/**
 * Why this resource has to run a config apply.
 * - `changed`: its own change is not in use.
 * - `gone`: it is deleted, and stays in state while the gateway may use it. So what it points at is destroyed later.
 * - `found`: it was the first to be refreshed of a gateway that has unused changes, such as those of a killed run.
 */
export const applyIsDue = slot("config_apply_due_v1", v.picklist(["changed", "gone", "found"]));

type Reading = ReadContext<Schema, GatewayProvider>;
type Resource = AnyResource<GatewayProvider>;

/** One read for each gateway. */
const unusedChanges = perRun(() => new Map<string, Promise<boolean>>());
const claimed = perRun(() => new Set<string>());

function judge(id: string, gateway: Partial<Values> | null | undefined, reading: Reading): boolean {
  if (!gateway) return false;
  warnIfNotInUse(id, gateway, reading);
  return gateway.status === "running" && hasUnusedChanges(gateway);
}

function needsApply(id: string, reading: Reading): Promise<boolean> {
  const answers = unusedChanges(reading.provider);
  const answer =
    answers.get(idKey(id)) ??
    withApi(reading, `Cannot read the application gateway ${id}`, async ({ api }) =>
      judge(id, (await applicationGateway.find(api, { id }))?.shown, reading),
    );
  answers.set(idKey(id), answer);
  return answer;
}

function noteUnlessClaimed(id: string, { provider, privateState }: Reading): void {
  if (!claimed(provider).has(idKey(id))) privateState.set(applyIsDue, "found");
  claimed(provider).add(idKey(id));
}

export const refreshGateway =
  (gateway: Resource): Resource["read"] =>
  async (prior, reading) => {
    const { provider, privateState } = reading;
    const state = await gateway.read(prior, reading);
    privateState.set(applyIsDue, undefined);
    if (provider.platform.unknownSettings.length > 0) return state;
    const id = String(prior.id);
    const isDue = judge(id, state, reading);
    unusedChanges(provider).set(idKey(id), Promise.resolve(isDue));
    if (isDue && appliesChanges(provider)) noteUnlessClaimed(id, reading);
    return state;
  };

/** `canBeGone` is false for a step, which has no object that the gateway could go on using. */
export const refreshPart =
  (part: Resource, { canBeGone = true } = {}): Resource["read"] =>
  async (prior, reading) => {
    const { provider, privateState, importing } = reading;
    const state = await part.read(prior, reading);
    // An attachment that is being imported learns its gateway from the read.
    const id = String(prior.gateway_id ?? state?.gateway_id);
    const isDue = appliesChanges(provider) && (state !== null || !importing) && (await needsApply(id, reading));
    // A create that turns out to have made nothing left the gateway nothing to go on using.
    if (isDue && !state && canBeGone && !isPendingCreate(prior)) {
      privateState.set(applyIsDue, "gone");
      return prior;
    }
    if (isDue && privateState.get(applyIsDue) === "changed") return state;
    privateState.set(applyIsDue, undefined);
    if (isDue && state) noteUnlessClaimed(id, reading);
    return state;
  };

/** An update is planned by making the computed attributes in `markers` unknown. */
export const planDueApply =
  (resource: Resource, markers: readonly string[]): NonNullable<Resource["plan"]> =>
  async (draft, context) => {
    await resource.plan?.(draft, context);
    const due = draft.prior && context.privateState.get(applyIsDue);
    if (due === "gone") draft.replace("id");
    else if (due && appliesChanges(context.provider))
      draft.set(Object.fromEntries(markers.map((name) => [name, UNKNOWN])));
  };

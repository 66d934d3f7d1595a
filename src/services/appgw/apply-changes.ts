// Wraps the resources of a gateway so that, with `apply_gateway_changes`, a change is in use when its resource is done.

import { checkWith, labelOf, type ObjectResource, probeOf, releaseKey, withApi } from "../../engine";
import {
  type AnyResource,
  type ApplyContext,
  Failure,
  type ResourceContext,
  type Schema,
  type Value,
  type Values,
} from "../../framework";
import { ownerOf } from "../../framework/attributes";
import { applicationGateway } from "./gateway";
import { silenceRemovals, warnOfRemovedPart } from "./removal-warnings";
import { awaitsSuccessor, hasSuccessor, noteCreated, noteDeletedForSuccessor, planSuccessor } from "./replacements";
import { appliesChanges, type GatewayProvider } from "./settings";
import { asWrite, betweenApplies, putInUse } from "./shared-applies";
import { applyIsDue, planDueApply, refreshGateway, refreshPart } from "./unfinished-applies";

type Resource = AnyResource<GatewayProvider>;
type Calling = ResourceContext<Schema, GatewayProvider>;
type Applying = ApplyContext<Schema, GatewayProvider>;
export type Part = Resource & Pick<ObjectResource<Schema, unknown>, "type">;

export interface PartTraits {
  /** The computed attribute that a plan makes unknown to have a config apply run, if that is not `updated_at`. */
  readonly marker?: string;
  /** The attribute that names a machine. Terraform may destroy that next, so the part's removal is never put off. */
  readonly pointsAt?: string;
  /** It takes effect with no config apply, so a new one is kept if that fails. */
  readonly actsAtOnce?: true;
  /** An update only changes a WAF draft. */
  readonly updatesDraft?: true;
  readonly deletedBetweenApplies?: true;
  /** Without `apply_gateway_changes`, its delete warns that the gateway goes on using it. */
  readonly lingers?: true;
}

const NEXT_RUN = "The next apply tries again.";
const WAY_OUT =
  "To go on without config applies, as when destroying a broken gateway, set apply_gateway_changes = false.";
const HALF_REPLACED =
  "The gateway still serves the parts that this run deleted to replace them. The next config apply would take them out of use before their successors exist. To avoid that gap, apply the fix with apply_gateway_changes = false, and then turn it on again.";

function wrap(resource: Resource, steps: Partial<Resource>): Resource {
  const wrapped = { ...resource, ...steps };
  const probe = probeOf(resource);
  if (probe) checkWith(wrapped, probe);
  return wrapped;
}

/** Gives the failure, if there is one, since what to do about it depends on the step. */
const tryToPutInUse = (id: string, context: Calling, summary: string, isUrgent = false): Promise<Failure | undefined> =>
  putInUse(id, context, summary, { isUrgent }).then(
    () => undefined,
    (error: unknown) => (error instanceof Failure ? error : Promise.reject(error)),
  );

const adding = ({ summary, detail, at }: Failure, more: string) => new Failure(summary, `${detail}\n\n${more}`, at);

const overlay = (...layers: readonly (Partial<Values> | null)[]): Values =>
  Object.fromEntries(
    layers
      .flatMap((layer) => Object.entries(layer ?? {}))
      .filter((entry): entry is [string, Value] => entry[1] !== undefined),
  );

/** Runs an update, and then the config apply that it or an earlier run calls for. */
const updateAndApply =
  (resource: Resource, labelFor: (values: Values) => string, isStored: (name: string) => boolean): Resource["update"] =>
  async (change, context) => {
    const { provider, privateState } = context;
    const id = String(change.prior.gateway_id);
    const update = async () => (await resource.update?.(change, context)) ?? null;
    if (!appliesChanges(provider)) return update();

    const state = await asWrite(id, context, update);
    const due = Object.keys(resource.attributes).some((name) => isStored(name) && change.changed(name))
      ? "changed"
      : privateState.get(applyIsDue);
    privateState.set(applyIsDue, undefined);
    if (!due || awaitsSuccessor(id, context)) return state;
    if (due === "found") return catchUp(id, context).then(() => state);

    if (state) context.save(state);
    privateState.set(applyIsDue, "changed");
    const failure = await tryToPutInUse(id, context, `The change to the ${labelFor(change.prior)} is not in use`);
    if (failure) throw adding(failure, `The change is stored. ${NEXT_RUN}`);
    privateState.set(applyIsDue, undefined);
    return state;
  };

/** Applies what others left. That only warns if it fails: an error would stop the resources that have the fix. */
async function catchUp(id: string, context: Calling): Promise<void> {
  const failure = await tryToPutInUse(id, context, `Earlier changes to the application gateway ${id} were not applied`);
  if (failure) context.warn(failure.summary, failure.detail);
}

export function applyingGateway(gateway: Resource): Resource {
  return wrap(gateway, {
    read: refreshGateway(gateway),
    plan: planDueApply(gateway, ["config_generation", "config_revision", "config_status", "config_detail"]),
    async update(change, context) {
      const isDue = context.privateState.get(applyIsDue) && appliesChanges(context.provider);
      context.privateState.set(applyIsDue, undefined);
      const id = String(change.prior.id);
      if (isDue && !awaitsSuccessor(id, context)) await catchUp(id, context);
      return (await gateway.update?.(change, context)) ?? null;
    },
  });
}

export function applyingPart(part: Part, traits: PartTraits = {}): Resource {
  const { type } = part;
  const labelFor = (values: Values) => labelOf(type, values);
  const targetOf = (values: Readonly<Record<string, unknown>>) => (traits.pointsAt ? values[traits.pointsAt] : "");
  const planDue = planDueApply(part, [traits.marker ?? "updated_at"]);

  function remove(prior: Values, context: Calling): Promise<void> {
    const around = traits.deletedBetweenApplies ? betweenApplies : asWrite;
    return around(String(prior.gateway_id), context, () => part.delete(prior, context));
  }

  /** Terraform taints what a failed create returns, and often cannot replace that. So the part is deleted, or kept with no error. */
  async function undoOrKeep(created: Values, isSuccessor: boolean, failure: Failure, context: Applying): Promise<void> {
    if (!traits.actsAtOnce && !context.signal.aborted) {
      // With both the old part and this one deleted, the next config apply would have the gateway serve neither.
      if (isSuccessor)
        throw adding(failure, `The new ${type.noun} is in state, tainted, and the next apply replaces it.`);
      if (type.key) releaseKey(type, created, context);
      const isUndone = await remove(created, { ...context, warn() {} }).then(
        () => true,
        () => false,
      );
      if (isUndone) {
        context.discard();
        throw adding(failure, `The new ${type.noun} was deleted again, and the next apply creates it.`);
      }
    }
    context.privateState.set(applyIsDue, "changed");
    context.warn(failure.summary, `${failure.detail}\n\nThe ${type.noun} is stored, and is in state. ${NEXT_RUN}`);
  }

  return wrap(part, {
    read: refreshPart(part),
    async plan(draft, context) {
      await planDue(draft, context);
      if (!draft.prior) planSuccessor(draft.planned.gateway_id, targetOf(draft.planned), context);
    },
    async create(input, context) {
      const id = String(input.gateway_id);
      let saved: Partial<Values> = {};
      const save: Applying["save"] = (progress) => {
        saved = { ...saved, ...progress };
        context.save(progress);
      };
      const state = await asWrite(id, context, () => part.create(input, { ...context, save })).catch(
        (error: unknown) => {
          const isHalfReplaced = appliesChanges(context.provider) && awaitsSuccessor(id, context);
          throw isHalfReplaced && error instanceof Failure ? adding(error, HALF_REPLACED) : error;
        },
      );
      const isSuccessor = noteCreated(id, context);
      if (!appliesChanges(context.provider) || awaitsSuccessor(id, context)) return state;
      const created = overlay(input, saved, state);
      context.save(created);
      const summary = traits.actsAtOnce
        ? `The config apply after the new ${labelFor(created)} failed`
        : `The new ${labelFor(created)} is not in use`;
      const failure = await tryToPutInUse(id, context, summary);
      if (failure) await undoOrKeep(created, isSuccessor, failure, context);
      return state;
    },
    update: updateAndApply(part, labelFor, (name) => {
      const attribute = type.attributes[name];
      return !traits.updatesDraft && attribute !== undefined && ownerOf(attribute) === "reconciled";
    }),
    async delete(prior, context) {
      const { provider, privateState } = context;
      const id = String(prior.gateway_id);
      const isOn = appliesChanges(provider);
      if (privateState.get(applyIsDue) !== "gone") await (isOn ? remove(prior, context) : part.delete(prior, context));
      const isReplaced = hasSuccessor(id, targetOf(prior), context);
      if (isReplaced) noteDeletedForSuccessor(id, context);
      const isUrgent = !isReplaced && traits.pointsAt !== undefined;
      if (!isUrgent && awaitsSuccessor(id, context)) return;
      if (!isOn) return traits.lingers && warnOfRemovedPart(id, labelFor(prior), context);
      const failure = await tryToPutInUse(id, context, `The removal of the ${labelFor(prior)} is not in use`, isUrgent);
      if (failure) throw adding(failure, `The ${type.noun} stays in state until it is. ${NEXT_RUN} ${WAY_OUT}`);
    },
  });
}

export function applyingPublication(publication: Resource): Resource {
  const labelFor = ({ policy_id }: Values) => `WAF policy ${String(policy_id)}`;

  /** A dry run cannot end on a gateway that has never had a config apply. */
  async function prepareDryRun(input: Values, context: Calling): Promise<void> {
    const id = String(input.gateway_id);
    const summary = `Cannot publish the ${labelFor(input)}`;
    const gateway = await withApi(context, summary, ({ api }) => applicationGateway.get(api, { id }));
    if (gateway.shown.config_revision === null) await putInUse(id, context, summary, { isUrgent: true });
  }

  return wrap(publication, {
    read: refreshPart(publication, { canBeGone: false }),
    plan: planDueApply(publication, ["id"]),
    async create(input, context) {
      if (!appliesChanges(context.provider)) return publication.create(input, context);
      const id = String(input.gateway_id);
      await prepareDryRun(input, context);
      const state = await publication.create(input, context);
      if (awaitsSuccessor(id, context)) return state;
      const failure = await tryToPutInUse(id, context, `The published ${labelFor(input)} is not in use`);
      if (!failure) return state;
      // It is no object, and publishing the same draft again changes nothing.
      context.discard();
      throw adding(failure, NEXT_RUN);
    },
    update: updateAndApply(publication, labelFor, (name) => name === "id"),
    delete(prior, context) {
      silenceRemovals(prior.policy_id, context.provider);
      return publication.delete(prior, context);
    },
  });
}

// The calls that plan and apply share. `phase` holds the provider process, the schemas and the command.
import { checkPlan, checkState, propose } from "./consistency";
import { decode, encode, equal, isKnown, ProviderBug, UNKNOWN } from "./values";

export const NO_PRIVATE = new Uint8Array();
const clientCapabilities = { writeOnlyAttributesAllowed: true };
const VALIDATORS = {
  resource: "ValidateResourceConfig",
  data: "ValidateDataResourceConfig",
  ephemeral: "ValidateEphemeralResourceConfig",
};

export const identityMessage = (identity) => (identity ? { identityData: encode(identity) } : null);
export const identityIn = ({ schemas }, { address, typeName }, message) =>
  decode(schemas.identity[typeName], message?.identityData, `the identity of ${address}`);

export function stateIn({ address, type }, encoded) {
  const state = decode(type, encoded, address);
  checkState(address, type, state);
  return state;
}

export const validate = ({ provider }, { address, mode, typeName }, config) =>
  provider.call(address, VALIDATORS[mode], { typeName, config: encode(config), clientCapabilities });

/** A stored object, with its attributes in the current schema. */
export async function upgrade({ provider }, block, stored) {
  const { address, typeName, type } = block;
  if (stored.schema_version > type.version) throw new Error(`${address} was stored by a newer provider.`);
  const { upgradedState } = await provider.call(address, "UpgradeResourceState", {
    typeName,
    version: stored.schema_version,
    rawState: { json: Buffer.from(JSON.stringify(stored.attributes)) },
  });
  return { ...stored, schema_version: type.version, attributes: stateIn(block, upgradedState) };
}

/** Undefined if the object is gone. */
export async function refresh(phase, block, stored) {
  const answer = await phase.provider.call(block.address, "ReadResource", {
    typeName: block.typeName,
    currentState: encode(stored.attributes),
    private: stored.private ?? NO_PRIVATE,
    currentIdentity: identityMessage(stored.identity),
  });
  const attributes = stateIn(block, answer.newState);
  if (!attributes) return undefined;
  return { ...stored, attributes, private: answer.private, identity: identityIn(phase, block, answer.newIdentity) };
}

async function askForPlan(phase, block, { config, prior, priorPrivate, identity }, options = {}) {
  const { address, typeName, type } = block;
  const request = {
    typeName,
    priorState: encode(prior),
    proposedNewState: encode(propose(type, config, prior)),
    config: encode(config),
    priorPrivate: priorPrivate ?? NO_PRIVATE,
    priorIdentity: identityMessage(identity),
  };
  const answer = await phase.provider.call(address, "PlanResourceChange", request, options);
  const after = decode(type, answer.plannedState, address);
  checkPlan(address, type, { config, prior, planned: after });
  const paths = (answer.requiresReplace ?? []).map(({ steps }) =>
    steps.map((step) => step.attributeName ?? step.elementKeyString ?? step.elementKeyInt),
  );
  return { after, paths, private: answer.plannedPrivate, identity: identityIn(phase, block, answer.plannedIdentity) };
}

export async function planDelete(phase, block, { attributes: prior, private: priorPrivate, identity }) {
  const answer = await askForPlan(phase, block, { config: null, prior, priorPrivate, identity });
  return { action: "delete", before: prior, after: null, private: answer.private };
}

function forcesReplacement({ address, type }, path, prior, planned) {
  const at = (root) => path.reduce((value, step) => (value === UNKNOWN ? value : value?.[step]), root);
  if (at(prior) === undefined && at(planned) === undefined) {
    throw new ProviderBug(
      `Provider produced invalid plan: ${address}.${path.join(".")} forces a replacement, but does not exist`,
    );
  }
  return type.attributes[path[0]].writeOnly || !equal(at(prior) ?? null, at(planned) ?? null);
}

/** Plans a create, an update or a replacement. `stored` is undefined if there is no object yet. */
export async function planChange(phase, block, config, stored, forceReplace = false) {
  await validate(phase, block, config);
  const before = stored?.attributes ?? null;
  if (!stored || stored.status === "tainted") {
    const created = await askForPlan(phase, block, { config, prior: null });
    return { ...created, before, action: stored ? "replace" : "create" };
  }
  const ignored = Object.fromEntries((block.lifecycle.ignore_changes ?? []).map((name) => [name, before[name]]));
  const first = await askForPlan(phase, block, {
    config: { ...config, ...ignored },
    prior: before,
    priorPrivate: stored.private,
    identity: stored.identity,
  });
  const replacedBy = first.paths.filter((path) => forcesReplacement(block, path, before, first.after));
  if (replacedBy.length === 0 && !forceReplace) {
    return { ...first, before, action: equal(first.after, before) ? "no-op" : "update" };
  }
  // Terraform drops the warnings of a replacement's second plan.
  const second = await askForPlan(phase, block, { config, prior: null, priorPrivate: first.private }, { quiet: true });
  return { ...second, before, action: "replace", replacedBy: replacedBy.map((path) => path.join(".")) };
}

export async function readData(phase, block, config) {
  await validate(phase, block, config);
  const { address, typeName } = block;
  const { state } = await phase.provider.call(address, "ReadDataSource", { typeName, config: encode(config) });
  const attributes = stateIn(block, state);
  if (!attributes) throw new ProviderBug(`Provider produced null object: ${address}`);
  return attributes;
}

/** It is renewed when it asks to be, and closed at the end of the phase. */
export async function openEphemeral(phase, block, config) {
  if (!isKnown(config)) return UNKNOWN;
  await validate(phase, block, config);
  const { address, typeName, type } = block;
  let lease = await phase.provider.call(address, "OpenEphemeralResource", { typeName, config: encode(config) });
  const result = stateIn(block, lease.result);
  checkPlan(address, type, { config, prior: null, planned: result });
  const send = (method) => phase.provider.attempt(address, method, { typeName, private: lease.private ?? NO_PRIVATE });
  let timer;
  function renewInTime() {
    if (!lease.renewAt) return;
    const renew = async () => {
      lease = await send("RenewEphemeralResource").catch(() => ({}));
      renewInTime();
    };
    timer = setTimeout(renew, Number(lease.renewAt.seconds) * 1000 - Date.now());
  }
  renewInTime();
  phase.ephemerals.push({ abandon: () => clearTimeout(timer), close: () => send("CloseEphemeralResource") });
  phase.command.ephemeral[address] = result;
  return result;
}

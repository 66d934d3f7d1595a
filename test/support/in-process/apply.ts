import {
  identityIn,
  identityMessage,
  NO_PRIVATE,
  openEphemeral,
  planChange,
  readData,
  stateIn,
  upgrade,
} from "./calls";
import { evaluate, parseAddress } from "./configuration";
import { checkFinalPlan, checkResult } from "./consistency";
import { addressOf } from "./plan";
import { Halt } from "./provider-process";
import { encode, UNKNOWN } from "./values";
import { walk } from "./walk";

/** Gives the object to store, if any, and whether the call failed. */
async function applyChange(phase, block, stored, change, config) {
  const { address, typeName, type } = block;
  const answer = await phase.provider.attempt(address, "ApplyResourceChange", {
    typeName,
    priorState: encode(stored?.attributes ?? null),
    plannedState: encode(change.after),
    config: encode(config),
    plannedPrivate: change.private ?? NO_PRIVATE,
    plannedIdentity: identityMessage(change.identity),
  });
  const { failed } = answer;
  const attributes = stateIn(block, answer.newState);
  if (!failed) checkResult(address, type, change.after, attributes);
  if (!attributes) return { failed, object: failed ? stored : undefined };
  const identity = identityIn(phase, block, answer.newIdentity);
  const status = failed && !stored ? "tainted" : stored?.status;
  return {
    failed,
    object: { ...stored, schema_version: type.version, attributes, private: answer.private, identity, status },
  };
}

/**
 * An object is deleted after those that stood on it. Its delete comes before the writes to its own address and to
 * its neighbours in the graph, or after them under create_before_destroy.
 */
function order(writes, deletes) {
  for (const removal of deletes) {
    for (const other of deletes) if (other.standsOn.includes(removal.address)) removal.after.push(other.key);
    for (const write of writes) {
      const isNeighbour = write.standsOn.includes(removal.address) || removal.standsOn.includes(write.key);
      if (!isNeighbour && write.key !== removal.address) continue;
      if (removal.comesLast) removal.after.push(write.key);
      else write.after.push(removal.key);
    }
  }
  return [...deletes, ...writes];
}

/** Carries out a plan. `state` starts as the plan's, and is changed as each call ends. */
export async function applyPlan(phase, blocks, changes, state) {
  const ephemeral = new Map();
  const configOf = (block) => evaluate(block, (at) => state[at]?.attributes ?? ephemeral.get(at) ?? UNKNOWN);
  const deposedKeys = new Map();
  function store(key, object) {
    if (object) state[key] = object;
    else delete state[key];
  }

  async function write(block, saved) {
    const { address, type, dependencies, createsFirst } = block;
    const stored = saved.action === "update" ? await upgrade(phase, block, state[address]) : undefined;
    const config = configOf(block);
    const final = await planChange(phase, block, config, stored);
    checkFinalPlan(address, type, { ...saved, action: stored ? "update" : "create" }, final);
    if (final.action === "no-op") return;

    const { object, failed } = await applyChange(phase, block, stored, final, config);
    if (object && !stored && state[address]) {
      let number = 1;
      while (state[`${address} ${number}`] || changes[`${address} ${number}`]) number++;
      deposedKeys.set(address, `${address} ${number}`);
      store(deposedKeys.get(address), state[address]);
    }
    if (object) store(address, { ...object, dependencies, createsFirst });
    if (failed) throw new Halt();
  }

  async function remove(plannedKey, saved) {
    const key = deposedKeys.get(plannedKey) ?? plannedKey;
    const block = parseAddress(addressOf(key), phase.schemas);
    const stored = await upgrade(phase, block, state[key]);
    // The delete half of a replacement gets the private data of the create's plan.
    const change = { after: null, private: saved.private, identity: stored.identity };
    const { object, failed } = await applyChange(phase, block, stored, change, null);
    store(key, object);
    if (failed) throw new Halt();
  }

  const runners = {
    resource: (block) => write(block, changes[block.address]),
    data: async (block) => store(block.address, { attributes: await readData(phase, block, configOf(block)) }),
    ephemeral: async (block) => ephemeral.set(block.address, await openEphemeral(phase, block, configOf(block))),
  };
  const writes = [...blocks.values()]
    .filter(({ address, mode }) => mode === "ephemeral" || (changes[address] && changes[address].action !== "delete"))
    .map((block) => ({
      key: block.address,
      standsOn: state[block.address]?.dependencies ?? block.dependencies,
      after: [...block.dependencies],
      run: () => runners[block.mode](block),
    }));
  const deletes = Object.entries(changes)
    .filter(([, { action }]) => action === "delete" || action === "replace")
    .map(([key, change]) => ({
      key: `${key} (delete)`,
      address: addressOf(key),
      standsOn: state[key].dependencies ?? [],
      comesLast: state[key].createsFirst || key !== addressOf(key),
      after: [],
      run: () => remove(key, change),
    }));
  await walk(phase.command, order(writes, deletes));
}

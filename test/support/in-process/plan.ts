import {
  identityIn,
  identityMessage,
  openEphemeral,
  planChange,
  planDelete,
  readData,
  refresh,
  stateIn,
  upgrade,
} from "./calls";
import { evaluate, parseAddress } from "./configuration";
import { Halt } from "./provider-process";
import { conform, isKnown, mapValues, UNKNOWN } from "./values";
import { walk } from "./walk";

/** State keeps a deposed object under its address, a space and a number. */
export const addressOf = (key) => key.split(" ")[0];

/** `target` is an import ID, or an identity. */
async function importObject(phase, block, target) {
  const { address, typeName, type } = block;
  const byId = typeof target === "string";
  const identity = byId ? null : identityMessage(conform(phase.schemas.identity[typeName], target, address));
  const request = { typeName, id: byId ? target : "", identity };
  const [imported] = (await phase.provider.call(address, "ImportResourceState", request)).importedResources;
  const found = await refresh(phase, block, {
    schema_version: type.version,
    attributes: stateIn(block, imported.state),
    private: imported.private,
    identity: identityIn(phase, block, imported.identity),
  });
  if (found) return found;
  phase.provider.record(address, [{ severity: 1, summary: "Cannot import non-existent remote object", detail: "" }]);
  throw new Halt();
}

/** Gives the refreshed state, and a change for each key of it that has one. */
export async function makePlan(phase, blocks, stored, options) {
  const state = {};
  const changes = {};
  const values = new Map();
  const configOf = (block) => evaluate(block, (address) => values.get(address) ?? UNKNOWN);
  const plansChanges = !options.destroy && !options.refreshOnly;

  async function load(key, block) {
    const target = options.import?.[key];
    let object = stored[key] && (await upgrade(phase, block, stored[key]));
    if (object && options.refresh !== false) object = await refresh(phase, block, object);
    if (!stored[key] && target !== undefined) object = await importObject(phase, block, target);
    if (object) state[key] = object;
    return object;
  }

  async function planRemoval(key) {
    const block = parseAddress(addressOf(key), phase.schemas);
    const object = await load(key, block);
    if (object && !options.refreshOnly) changes[key] = await planDelete(phase, block, object);
    return object;
  }

  const planners = {
    async resource(block) {
      const { address } = block;
      if (!plansChanges) return (await planRemoval(address))?.attributes;
      const object = await load(address, block);
      const change = await planChange(phase, block, configOf(block), object, options.replace?.includes(address));
      if (change.action !== "no-op") changes[address] = change;
      // What the object used to stand on still orders its change.
      const dependencies = [...new Set([...block.dependencies, ...((changes[address] && object?.dependencies) || [])])];
      if (object) state[address] = { ...object, dependencies, createsFirst: block.createsFirst };
      return change.after;
    },
    async data(block) {
      const config = configOf(block);
      if (isKnown(config) && !block.needs.some((need) => changes[need])) {
        const attributes = await readData(phase, block, config);
        if (!options.destroy) state[block.address] = { attributes };
        return attributes;
      }
      const after = mapValues(
        config,
        (value, name) => value ?? (block.type.attributes[name].computed ? UNKNOWN : null),
      );
      if (plansChanges) changes[block.address] = { action: "read", before: null, after };
      return after;
    },
    ephemeral: (block) => openEphemeral(phase, block, configOf(block)),
  };

  const removed = Object.keys(stored).filter((key) => !blocks.has(key) && !key.startsWith("data."));
  await walk(phase.command, [
    ...[...blocks.values()].map((block) => ({
      key: block.address,
      after: block.needs,
      run: async () => values.set(block.address, await planners[block.mode](block)),
    })),
    ...removed.map((key) => ({ key, after: [], run: () => planRemoval(key) })),
  ]);
  return { state, changes };
}

import { providerHandlers } from "../../../src/plugin/handlers";
import { openSession } from "../../../src/plugin/session";
import { blockType, mapValues } from "./values";

export const handlersFor = (provider) => () => providerHandlers(openSession(provider));

const schemas = new WeakMap();

/** Every type's schema, as the protocol gives it. `launch` gives the handlers of a new provider process. */
export function schemasOf(launch) {
  if (!schemas.has(launch)) schemas.set(launch, readSchemas(launch()));
  return schemas.get(launch);
}

async function readSchemas(handlers) {
  const answer = await handlers.GetProviderSchema({});
  const { identitySchemas } = await handlers.GetResourceIdentitySchemas({});
  const parse = ({ block, version }) => ({ ...blockType(block), version });
  const identity = ({ identityAttributes }) => blockType({ attributes: identityAttributes });
  return {
    provider: parse(answer.provider),
    resource: mapValues(answer.resourceSchemas, parse),
    data: mapValues(answer.dataSourceSchemas ?? {}, parse),
    ephemeral: mapValues(answer.ephemeralResourceSchemas ?? {}, parse),
    list: mapValues(answer.listResourceSchemas ?? {}, parse),
    action: mapValues(answer.actionSchemas ?? {}, ({ schema }) => parse(schema)),
    identity: mapValues(identitySchemas, identity),
  };
}

/** Ends the work on one object, after its error has been recorded. */
export class Halt extends Error {}

const pathText = (path) =>
  path?.steps.map((step) => step.attributeName ?? step.elementKeyString ?? step.elementKeyInt).join(".");

/** One provider process. `run` is the command that it serves, which collects the diagnostics. */
export function startProvider(run) {
  const handlers = run.launch();
  const disconnect = run.connect();
  const calls = new Set();

  function record(address, diagnostics = []) {
    for (const { severity, summary, detail, attribute } of diagnostics) {
      const into = severity === 1 ? run.errors : run.warnings;
      if (into.some((seen) => seen.address === address && seen.summary === summary && seen.detail === detail)) continue;
      into.push({ address, summary, detail, path: pathText(attribute) });
    }
    return diagnostics.some(({ severity }) => severity === 1);
  }

  /** Gives the answer with `failed` set, whether or not it holds an error. */
  async function attempt(address, method, request, { quiet = false, stream = undefined } = {}) {
    if (run.killed) throw new Halt();
    const call = handlers[method](request, stream);
    calls.add(call);
    const answer = await call.finally(() => calls.delete(call));
    if (run.killed) throw new Halt();
    const diagnostics = answer?.diagnostics?.filter(({ severity }) => severity === 1 || !quiet);
    return { ...answer, failed: record(address, diagnostics) };
  }

  return {
    attempt,
    record,
    async call(address, method, request, options = {}) {
      const answer = await attempt(address, method, request, options);
      if (answer.failed) throw new Halt();
      return answer;
    },
    stop: () => handlers.StopProvider({}),
    /** From here on nothing that it does has any effect. Stopping it only clears its timers. */
    async end() {
      disconnect();
      if (calls.size === 0) return;
      await handlers.StopProvider({});
      await Promise.allSettled(calls);
    },
  };
}

import { applyPlan } from "./apply";
import { identityIn, stateIn, validate } from "./calls";
import { evaluate, parseAddress, parseBlocks } from "./configuration";
import { addressOf, makePlan } from "./plan";
import { Halt, startProvider } from "./provider-process";
import { conform, encode, equal, mapValues, show, UNKNOWN } from "./values";
import { walk } from "./walk";

const sentence = ({ summary, detail }) => `${summary}: ${detail}`;

function describeChange([address, { action, before, after }]) {
  const changed = before && after ? Object.keys(after).filter((name) => !equal(before[name], after[name])) : [];
  const lines = changed.map((name) => `  ${name}: ${show(before[name])} -> ${show(after[name])}`);
  return [`${action} ${address}`, ...lines].join("\n");
}

/**
 * Terraform's core, in this process. `launch` gives the handlers of a new provider process, and `connect` its network.
 * What Terraform would call a bug in the provider is thrown, whichever way a command is run.
 */
export function createTerraform({ launch, schemas, clock, connect = () => () => {}, providerDefaults = {} }) {
  let configuration = {};
  let state = {};
  let current;

  /** Runs one phase of a command, in a provider process of its own. */
  async function inPhase(command, settings, work, { configure = true } = {}) {
    const provider = startProvider(command);
    const phase = { provider, schemas, command, ephemerals: [] };
    command.provider = provider;
    try {
      const config = encode(conform(schemas.provider, { ...providerDefaults, ...settings }, "provider"));
      await provider.call("provider", "ValidateProviderConfig", { config });
      if (configure) await provider.call("provider", "ConfigureProvider", { terraformVersion: "1.15.0", config });
      const result = await work(phase);
      for (const { close } of phase.ephemerals) await close();
      return result;
    } finally {
      for (const { abandon } of phase.ephemerals) abandon();
      await provider.end();
    }
  }

  async function validateAll(command) {
    const blocks = parseBlocks(configuration, schemas);
    const check = (phase, block) => () =>
      validate(
        phase,
        block,
        evaluate(block, () => UNKNOWN),
      );
    const steps = (phase) => [...blocks].map(([key, block]) => ({ key, after: [], run: check(phase, block) }));
    await inPhase(command, configuration.provider, (phase) => walk(command, steps(phase)), { configure: false });
    return blocks;
  }

  async function plan(command, options) {
    const settings = configuration.provider;
    const blocks = await validateAll(command);
    const made = await inPhase(command, settings, (phase) => makePlan(phase, blocks, state, options));
    command.saved = { ...made, blocks, settings, basis: state };
  }

  async function apply(command, options) {
    if (options.plan) command.saved = options.plan.saved;
    else await plan(command, options);
    const { blocks, settings, changes, basis } = command.saved;
    if (basis !== state) throw new Error("Saved plan is stale: the state has changed since it was made.");
    state = { ...command.saved.state };
    if (Object.keys(changes).length === 0) return;
    await inPhase(command, settings, (phase) => applyPlan(phase, blocks, changes, state));
  }

  /** Streams the events of a list or an action. */
  function streaming(command, address, values, { checks, method, request }, onEvent) {
    const block = parseAddress(address, schemas);
    const config = encode(conform(block.type, values, address));
    const whole = { typeName: block.typeName, actionType: block.typeName, config, ...request };
    return inPhase(command, configuration.provider, async (phase) => {
      for (const check of checks) await phase.provider.call(address, check, whole);
      const send = (event) => {
        phase.provider.record(address, event.diagnostic ?? event.completed?.diagnostics);
        onEvent(event, phase);
      };
      await phase.provider.call(address, method, whole, { stream: { send, cancelled: new AbortController().signal } });
    });
  }

  const commands = {
    validate: validateAll,
    plan,
    apply,
    destroy: (command, options) => apply(command, { ...options, destroy: true }),
    list(command, { type, config = {}, limit = 100 }) {
      const block = parseAddress(`${type}.listed`, schemas);
      const request = { limit, includeResourceObject: true };
      const calls = { checks: ["ValidateListResourceConfig"], method: "ListResource", request };
      return streaming(
        command,
        `list.${type}.all`,
        config,
        calls,
        ({ displayName, identity, resourceObject }, phase) => {
          if (!identity) return;
          const attributes = stateIn(block, resourceObject);
          command.found.push({ name: displayName, identity: identityIn(phase, block, identity), attributes });
        },
      );
    },
    invoke(command, { type, config = {} }) {
      const calls = { checks: ["ValidateActionConfig", "PlanAction"], method: "InvokeAction" };
      return streaming(command, `action.${type}.it`, config, calls, ({ progress }) => {
        if (progress) command.progress.push(progress.message);
      });
    },
  };

  /** Runs a command, which may fail. */
  async function run(name, options = {}) {
    const gathered = { errors: [], warnings: [], found: [], progress: [], ephemeral: {} };
    const command = { ...gathered, launch, connect, parallelism: options.parallelism ?? 10 };
    current = command;
    const started = Date.now();
    const work = async () => commands[name](command, options);
    await clock.during(work()).catch((error) => {
      if (!(error instanceof Halt)) throw error;
    });
    const { errors, warnings, interrupted, killed, saved } = command;
    const changes = saved?.changes ?? {};
    return {
      ...gathered,
      ok: errors.length === 0 && !interrupted && !killed,
      interrupted,
      killed,
      errors: errors.map(sentence),
      warnings: warnings.map(sentence),
      diagnostics: [...errors.map((error) => ({ ...error, isError: true })), ...warnings],
      text: [...errors, ...warnings].map(sentence).join("\n"),
      actions: mapValues(changes, ({ action }) => action),
      changes,
      elapsed: Date.now() - started,
      saved,
    };
  }

  async function ok(name, options = {}) {
    const result = await run(name, options);
    if (!result.ok) throw new Error(`terraform ${name} failed:\n${result.text}`);
    return result;
  }

  const tf = {
    schemas,
    configure(next) {
      configuration = next;
      return tf;
    },
    run,
    validate: () => ok("validate"),
    plan: (options = {}) => ok("plan", options),
    apply: (options = {}) => ok("apply", options),
    destroy: (options = {}) => ok("destroy", options),
    list: async (type, config = {}, limit = 100) => (await ok("list", { type, config, limit })).found,
    invoke: (type, config) => ok("invoke", { type, config }),
    /** Expects an error, and gives the text of all diagnostics. */
    async fails(name, options = {}) {
      const result = await run(name, options);
      if (result.errors.length === 0) throw new Error(`terraform ${name} should have failed.\n${result.text}`);
      return result.text;
    },
    async expectEmptyPlan(options = {}) {
      const { changes } = await ok("plan", options);
      const described = Object.entries(changes).map(describeChange);
      if (described.length > 0) throw new Error(`The plan is not empty:\n${described.join("\n")}`);
    },
    /** Ctrl-C, or SIGTERM, for the command that is running. */
    interrupt() {
      current.interrupted = true;
      current.provider.stop();
    },
    /** SIGKILL: the calls in progress are lost. */
    kill() {
      current.killed = true;
      current.provider.end();
    },
    /** Stored objects by address, each with its `attributes`, `identity`, `status`, `private` and `schema_version`. */
    instances: () => state,
    attributes: (address) => state[address]?.attributes,
    setState(instances) {
      state = { ...instances };
    },
    /** As `terraform state rm` does, which takes deposed objects too. */
    forget: (address) =>
      tf.setState(Object.fromEntries(Object.entries(state).filter(([key]) => addressOf(key) !== address))),
    taint: (address) => tf.setState({ ...state, [address]: { ...state[address], status: "tainted" } }),
    untaint: (address) => tf.setState({ ...state, [address]: { ...state[address], status: undefined } }),
  };
  return tf;
}

import type { Schema } from "../framework/attributes";
import type { Call } from "../framework/context";
import { collectDiagnostics } from "../framework/diagnostics";
import type { AnyProvider, TypesByName } from "../framework/provider";
import { validateConfig } from "../framework/validate";
import type { Values } from "../framework/value";
import type { tfplugin6 } from "./generated/protocol";
import { log } from "./log";
import { diagnosticsMessage } from "./messages";
import { type OpenEphemerals, trackEphemerals } from "./open-ephemerals";
import { type Signals, trackRunningCalls } from "./running-calls";

type Answer<T> = Partial<T> & { diagnostics: tfplugin6.Diagnostic.$Properties[] };

/** What one process keeps between Terraform's calls. */
export interface Session<P> {
  readonly provider: AnyProvider<P>;
  validate(config: Values, call: Call<P>): void;
  configure(config: Values, call: Call<P>): void;
  noteApply(): void;
  /** A refresh that comes after an apply belongs to a new run, which must remember nothing of the last one. */
  noteRefresh(): void;
  readonly ephemerals: OpenEphemerals<P>;
  stop(): void;
  reportUncaught(error: unknown): void;
  /** Runs one call about one type. Whatever it throws becomes a diagnostic, since a gRPC error would carry no state. */
  answer<Type extends { attributes: Schema }, T>(
    verb: string,
    types: TypesByName<Type>,
    typeName: string,
    handle: (type: Type, call: Call<P>) => T | Promise<T>,
  ): Promise<Answer<T>>;
}

export function openSession<P>(provider: AnyProvider<P>): Session<P> {
  const calls = trackRunningCalls();
  let configured: P;
  let nextRun = () => configured;
  let wasValidated = false;
  let hasApplied = false;
  return {
    provider,
    ephemerals: trackEphemerals(),
    validate(config, { diagnostics }) {
      wasValidated = true;
      validateConfig(provider, config, diagnostics);
    },
    configure(config, { diagnostics }) {
      // Under --debug, one process serves many runs.
      calls.resume();
      validateConfig(provider, config, { error: diagnostics.error, warn: () => {} });
      if (diagnostics.failed()) return;
      // A provider block in a test file is configured once, for all the plans and applies of `terraform test`.
      // Only then does Terraform skip validation.
      const context = { ...diagnostics, log, servesManyRuns: !wasValidated };
      configured = provider.configure(config, context);
      hasApplied = false;
      nextRun = () => provider.configure(config, { ...context, previous: configured });
    },
    noteApply() {
      hasApplied = true;
    },
    noteRefresh() {
      if (hasApplied) configured = nextRun();
      hasApplied = false;
    },
    stop: calls.interrupt,
    reportUncaught: calls.reportUncaught,
    async answer<Type extends { attributes: Schema }, T>(
      verb: string,
      types: TypesByName<Type>,
      typeName: string,
      handle: (type: Type, call: Call<P>) => T | Promise<T>,
    ) {
      log("trace", `${verb} ${typeName}`);
      let diagnostics = collectDiagnostics();
      const fail = (error: unknown): Partial<T> => {
        diagnostics.caught(error, `Cannot ${verb} ${typeName}`);
        return {};
      };
      let result: Partial<T> = {};
      try {
        const type = await load(types, typeName);
        diagnostics = collectDiagnostics(type.attributes);
        const call = { provider: configured, log, warn: diagnostics.warn, typeName, diagnostics };
        const work = async (signals: Signals): Promise<Partial<T>> =>
          (await handle(type, { ...call, ...signals })) ?? {};
        result = (await calls.run(diagnostics, (signals) => work(signals).catch(fail))) ?? {};
      } catch (error) {
        fail(error);
      }
      return { ...result, diagnostics: diagnosticsMessage(diagnostics.all) };
    },
  };
}

export function load<T>(types: TypesByName<T>, name: string): Promise<T> {
  const loader = Object.hasOwn(types, name) ? types[name] : undefined;
  if (!loader) throw new Error(`This provider has no ${name}.`);
  return loader();
}

export async function loadAll<T>(types: TypesByName<T>): Promise<(readonly [string, T])[]> {
  return Promise.all(Object.entries(types).map(async ([name, loader]) => [name, await loader()] as const));
}

import type { Schema } from "../framework/attributes";
import type { Call } from "../framework/context";
import { collectDiagnostics } from "../framework/diagnostics";
import type { AnyProvider, Catalog } from "../framework/provider";
import { validateConfig } from "../framework/validate";
import type { Values } from "../framework/value";
import type { tfplugin6 } from "./generated/protocol";
import { log } from "./log";
import { diagnosticsMessage } from "./messages";

type Answer<T> = Partial<T> & { diagnostics: tfplugin6.Diagnostic.$Properties[] };

/** What one process keeps between Terraform's calls. */
export interface Session<P> {
  readonly provider: AnyProvider<P>;
  configure(config: Values, call: Call<P>): void;
  stop(): void;
  /** Runs one call about one type. Whatever it throws becomes a diagnostic, since a gRPC error would carry no state. */
  answer<Type extends { attributes: Schema }, T>(
    verb: string,
    catalog: Catalog<Type>,
    typeName: string,
    handle: (type: Type, call: Call<P>) => T | Promise<T>,
  ): Promise<Answer<T>>;
}

export function openSession<P>(provider: AnyProvider<P>): Session<P> {
  let stop = new AbortController();
  let configured: P;
  return {
    provider,
    configure(config, { diagnostics }) {
      // Under --debug, one process serves many runs.
      if (stop.signal.aborted) stop = new AbortController();
      validateConfig(provider, config, { error: diagnostics.error, warn: () => {} });
      if (!diagnostics.failed()) configured = provider.configure(config, { ...diagnostics, log });
    },
    stop: () => stop.abort(new Error("Terraform was interrupted.")),
    async answer<Type extends { attributes: Schema }, T>(
      verb: string,
      catalog: Catalog<Type>,
      typeName: string,
      handle: (type: Type, call: Call<P>) => T | Promise<T>,
    ) {
      log("trace", `${verb} ${typeName}`);
      let diagnostics = collectDiagnostics();
      let result: Partial<T> = {};
      try {
        const type = await load(catalog, typeName);
        diagnostics = collectDiagnostics(type.attributes);
        const { warn } = diagnostics;
        result = await handle(type, { provider: configured, signal: stop.signal, log, warn, typeName, diagnostics });
      } catch (error) {
        diagnostics.caught(error, `Cannot ${verb} ${typeName}`);
      }
      return { ...result, diagnostics: diagnosticsMessage(diagnostics.all) };
    },
  };
}

export function load<T>(catalog: Catalog<T>, name: string): Promise<T> {
  const loader = Object.hasOwn(catalog, name) ? catalog[name] : undefined;
  if (!loader) throw new Error(`This provider has no ${name}.`);
  return loader();
}

export async function loadAll<T>(catalog: Catalog<T>): Promise<(readonly [string, T])[]> {
  return Promise.all(Object.entries(catalog).map(async ([name, loader]) => [name, await loader()] as const));
}

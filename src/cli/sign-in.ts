import { setMaxListeners } from "node:events";
import type { PlatformProvider } from "../engine";
import { withDefaults } from "../framework/defaults";
import { printable } from "../framework/diagnostics";
import type { AnyProvider } from "../framework/provider";

/** Progress goes to stderr, so that stdout has only a command's result. */
export const say = (line: string) => console.error(printable(line));

/** Signs in as a provider with `read_only = true` and no other setting would, and says where. */
export async function signInReadOnly<P extends PlatformProvider>(provider: AnyProvider<P>) {
  const warn = (summary: string, detail: string) => say(`${summary}: ${detail}`);
  const caller = { signal: new AbortController().signal, log() {}, warn };
  // Each request that is under way listens to it.
  setMaxListeners(0, caller.signal);
  const settings = withDefaults(provider.attributes, { read_only: true });
  const configured = provider.configure(settings, { ...caller, error: warn });
  const api = await configured.platform.api(caller);
  const { credential, endpoint, tenantId } = api.connection;
  say(`Credential: ${credential}\nEndpoint:   ${endpoint}\nTenant:     ${tenantId}\n`);
  return { context: { ...caller, warn() {}, provider: configured }, api };
}

import type { SignInSettings, Sourced } from "../../api/credential";
import {
  block,
  bool,
  type Config,
  Failure,
  mapOf,
  nullable,
  optional,
  string,
  UNKNOWN,
  type Unknown,
} from "../../framework";

export const platformSettings = {
  api_endpoint: optional(
    string,
    "URL of the API. Defaults to `FROSTMOLN_API_ENDPOINT`, then to the `fm` CLI's endpoint if its login is used, then to `https://api.frostmoln.cloud/api`.",
  ),
  api_key: optional(string, "API key. Defaults to `FROSTMOLN_API_KEY`, then to the `fm` CLI's login.", {
    sensitive: true,
  }),
  tenant_id: optional(
    string,
    "ID of the tenant to work in. Defaults to `FROSTMOLN_TENANT_ID`, then to the tenant of the API key or login.",
  ),
  use_cli_config: optional(
    bool,
    "Whether the `fm` CLI's login may be used. Defaults to `FROSTMOLN_USE_CLI_CONFIG`, then to `true`.",
  ),
  cli_config_path: optional(
    string,
    "Path of the `fm` CLI's configuration file. Defaults to `FROSTMOLN_CLI_CONFIG`, then to `~/.fm/config.yaml`.",
  ),
  cli_context: optional(
    string,
    "Context to use from the `fm` CLI's configuration file. Defaults to the file's `current_context`.",
  ),
  read_only: optional(
    bool,
    "Whether to refuse every change, in the API and on hosts, before anything is sent. `FROSTMOLN_READ_ONLY=1` turns this on even if it is `false` here. The `fm` CLI's login can still be renewed.",
  ),
  strict_user_data: optional(
    bool,
    "Whether mistakes in the user data of a new instance are errors instead of warnings.",
  ),
  strict_replacement: optional(
    bool,
    "Whether a plan fails if it would replace stored data without `allow_data_loss`, or if the platform is expected to refuse a replacement or an update. Defaults to `true`; `false` makes those warnings.",
  ),
  default_tags: block(
    { tags: optional(mapOf(nullable(string)), "At most 10 tags. A key whose value is null is left out.") },
    "Tags to put on every object that takes tags. If a resource's own `tags` has the same key, its value wins.",
  ),
};

export type PlatformSettings = Config<typeof platformSettings>;

const SIGN_IN = ["api_endpoint", "api_key", "tenant_id", "use_cli_config", "cli_config_path", "cli_context"] as const;

/** Unknown is not unset: a fallback could reach the wrong account, so none is tried while any of these is unknown. */
export const unknownSettings = (settings: PlatformSettings): readonly string[] =>
  SIGN_IN.filter((name) => settings[name] === UNKNOWN);

export function signInSettings(settings: PlatformSettings, env: NodeJS.ProcessEnv): SignInSettings {
  const textOf = (value: string | Unknown | null) => (typeof value === "string" && value) || null;
  const sourced = (name: "api_key" | "tenant_id" | "cli_config_path", variable: string) =>
    from(name, textOf(settings[name])) ?? from(variable, env[variable] || null);
  const { api_endpoint, use_cli_config } = settings;
  return {
    // An empty attribute is most likely a variable that was not set, which must not lead to the real API.
    endpoint:
      typeof api_endpoint === "string"
        ? from("api_endpoint", api_endpoint)
        : from("FROSTMOLN_API_ENDPOINT", env.FROSTMOLN_API_ENDPOINT || null),
    apiKey: sourced("api_key", "FROSTMOLN_API_KEY"),
    tenantId: sourced("tenant_id", "FROSTMOLN_TENANT_ID"),
    useCliConfig:
      use_cli_config === null ? (parseSwitch(env, "FROSTMOLN_USE_CLI_CONFIG") ?? true) : use_cli_config === true,
    cliConfigPath: sourced("cli_config_path", "FROSTMOLN_CLI_CONFIG")?.value ?? null,
    cliContext: textOf(settings.cli_context),
  };
}

const from = (origin: string, value: string | null): Sourced | null => (value === null ? null : { origin, value });

/** The setting that forbids changes, if any. One that is not known yet may turn out true. */
export function readOnlyBecause({ read_only }: PlatformSettings, env: NodeJS.ProcessEnv): string | null {
  if (parseSwitch(env, "FROSTMOLN_READ_ONLY")) return "FROSTMOLN_READ_ONLY";
  return read_only ? "read_only" : null;
}

function parseSwitch(env: NodeJS.ProcessEnv, variable: string): boolean | undefined {
  const text = env[variable];
  if (!text) return undefined;
  if (/^(1|t|T|true|True|TRUE)$/.test(text)) return true;
  if (/^(0|f|F|false|False|FALSE)$/.test(text)) return false;
  throw new Failure(`Invalid ${variable}`, `It is ${JSON.stringify(text)}. Set it to true or false.`);
}

import { homedir } from "node:os";
import { ApiError } from "./api-error";
import { DEFAULT_ENDPOINT, isFitForTokens, parseEndpoint, shown } from "./endpoint";
import type { Transport } from "./transport";

/** The provider's settings, each null if neither its attribute nor its variable gives it. */
export interface SignInSettings {
  readonly endpoint: Sourced | null;
  readonly apiKey: Sourced | null;
  readonly tenantId: Sourced | null;
  readonly useCliConfig: boolean;
  readonly cliConfigPath: string | null;
  readonly cliContext: string | null;
}

export interface Sourced {
  readonly value: string;
  /** The name of the attribute or variable, for messages. */
  readonly origin: string;
}

export interface Credential {
  readonly kind: "key" | "token";
  readonly origin: string;
  /** `renew` is there when a 401 is worth one more try with a new token. */
  authorize(): Promise<{ headers: { [name: string]: string }; renew?(): Promise<void> }>;
  secrets(): readonly string[];
}

export interface SignIn {
  readonly endpoint: URL;
  readonly endpointOrigin: string;
  readonly credential: Credential;
}

export interface SignInHooks {
  readonly transport: Transport;
  warn(message: string): void;
}

/** The first credential found wins. One that is rejected later never falls through to the next. */
export async function signIn(settings: SignInSettings, hooks: SignInHooks): Promise<SignIn> {
  const at = (fallback?: Sourced) => {
    const { value, origin } = settings.endpoint ?? fallback ?? { value: DEFAULT_ENDPOINT, origin: "api_endpoint" };
    return { endpoint: parseEndpoint(value, origin), endpointOrigin: origin };
  };
  if (settings.apiKey) return { ...at(), credential: keyCredential(settings.apiKey) };

  const advice = "No Frostmoln credential was found. Set api_key or FROSTMOLN_API_KEY";
  if (!settings.useCliConfig) throw new ApiError(`${advice}. The fm CLI's login is switched off by use_cli_config.`);
  const file = (settings.cliConfigPath ?? "~/.fm/config.yaml").replace(/^~(?=[/\\])/, homedir);
  const { readCliLogin } = await import("./cli-config");
  const login = await readCliLogin(file, settings.cliContext);
  if (!login) throw new ApiError(`${advice}, or run "fm auth login": there is no file ${file}.`);
  if (login.exposed) hooks.warn(`${file} holds credentials and other users have access to it. Run chmod 600 on it.`);

  const origin = `the fm CLI file ${file}${login.context === undefined ? "" : ` (context ${login.context})`}`;
  const place = at(login.endpoint ? { value: login.endpoint, origin: `api_endpoint in ${origin}` } : undefined);
  if (login.apiKey) return { ...place, credential: keyCredential({ value: login.apiKey, origin }) };
  if (!login.tokens) {
    throw new ApiError(
      `${advice}, or run "fm auth login": ${origin} has no api_key or access_token under credentials.`,
    );
  }
  if (!isFitForTokens(place.endpoint)) {
    throw new ApiError(`The login of ${origin} is only sent over https, but the endpoint is ${shown(place.endpoint)}.`);
  }
  const { tokenCredential } = await import("./token-credential");
  return { ...place, credential: tokenCredential({ ...login, tokens: login.tokens }, origin, place.endpoint, hooks) };
}

function keyCredential({ value, origin }: Sourced): Credential {
  // A key read with file() ends in a line break.
  const key = value.trim();
  if (!/^[\x20-\x7e]+$/.test(key)) {
    throw new ApiError(
      `The API key in ${origin} has a line break or another character that no key has. Copy it again.`,
    );
  }
  return { kind: "key", origin, authorize: async () => ({ headers: { "x-api-key": key } }), secrets: () => [key] };
}

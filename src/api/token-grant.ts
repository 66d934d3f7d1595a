import * as v from "valibot";
import { messageOf } from "../runtime/errors";
import { ApiError, factsOf } from "./api-error";
import type { Tokens } from "./cli-config";
import { isFitForTokens, urlFor } from "./endpoint";
import { redact } from "./redact";
import { refusal } from "./refusal";
import { parseAnswer } from "./shapes";
import { describe, type Exchange, jsonOf, type Transport } from "./transport";

const GRANT_LIMIT_MS = 90_000;

const CliConfig = v.object({ issuer: v.string(), clientId: v.string() });
const Discovery = v.object({ issuer: v.string(), token_endpoint: v.string() });
const Grant = v.object({
  access_token: v.pipe(v.string(), v.nonEmpty()),
  refresh_token: v.nullish(v.string()),
  expires_in: v.nullish(v.number()),
});
const OAuthError = v.object({ error: v.string() });

/**
 * Spends a refresh token. Ctrl-C does not stop it: the answer holds the only copy of the next one.
 * An error is retryable only if the token is still unspent. The request that needs the login does the retrying.
 */
export async function grantTokens(
  transport: Transport,
  endpoint: URL,
  old: Tokens & { refresh: string },
  origin: string,
): Promise<Tokens> {
  const signal = AbortSignal.timeout(GRANT_LIMIT_MS);
  const clean = (text: string) => redact(text, [old.access, old.refresh]);

  async function ask<T>(request: Exchange, shape: v.GenericSchema<unknown, T>): Promise<T> {
    const response = await transport.exchange({ ...request, signal });
    const { status } = response;
    if (status < 300) return parseAnswer(shape, response, describe(request));
    const body = jsonOf(response);
    if (status === 429 || status === 503 || !v.is(OAuthError, body)) throw refusal(describe(request), response, clean);
    throw new ApiError(`The sign-in service answered ${clean(body.error)}.`, {
      retryable: body.error === "temporarily_unavailable",
    });
  }
  const get = (url: URL): Exchange => ({ method: "GET", url, headers: {} });

  let tokenSent = false;
  try {
    const { issuer, clientId } = await ask(get(urlFor(endpoint, "/v1/auth/cli-config")), CliConfig);
    const discovery = await ask(get(urlFor(secureUrl(issuer), "/.well-known/openid-configuration")), Discovery);
    if (discovery.issuer !== issuer) throw new ApiError("The sign-in service names another issuer than the API does.");
    const form = new URLSearchParams({ grant_type: "refresh_token", refresh_token: old.refresh, client_id: clientId });
    const headers = { "content-type": "application/x-www-form-urlencoded" };
    tokenSent = true;
    const grant = await ask(
      { method: "POST", url: secureUrl(discovery.token_endpoint), headers, body: `${form}` },
      Grant,
    );
    return {
      access: grant.access_token,
      refresh: grant.refresh_token || old.refresh,
      expiresAt: grant.expires_in ? Math.floor(Date.now() / 1000 + grant.expires_in) : old.expiresAt,
    };
  } catch (error) {
    throw renewalError(error, origin, tokenSent);
  }
}

/** It has no `outcomeUnknown`, because the request that waits for the login has not been sent. */
function renewalError(error: unknown, origin: string, tokenSent: boolean): ApiError {
  const { status, retryable, retryAfterMs, outcomeUnknown } = factsOf(error);
  const message = `The login of ${origin} could not be renewed. ${messageOf(error)}`;
  // A 503 says that the request was not taken on. After any other server error, it may have been.
  if (tokenSent && outcomeUnknown && status !== 503) {
    return new ApiError(
      `${message} The refresh token may have been spent, and sending it twice would revoke the login. Run "fm auth login".`,
    );
  }
  if (!retryable) return new ApiError(`${message} Run "fm auth login".`);
  return new ApiError(`${message} The login is still valid, so try again later.`, { status, retryable, retryAfterMs });
}

function secureUrl(text: string): URL {
  const url = URL.parse(text);
  if (url && isFitForTokens(url)) return url;
  throw new ApiError("The sign-in service is not at an https URL.");
}

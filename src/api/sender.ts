import * as v from "valibot";
import { abandonOnAbort, withGracePeriod } from "../runtime/abort";
import type { Reply, Request, Scope } from "./api";
import { ApiError, interrupted } from "./api-error";
import { createSharedPause, hintOf, pauseAfter } from "./backoff";
import type { SignIn } from "./credential";
import { urlFor } from "./endpoint";
import { createPacer, type Turn } from "./pacer";
import { redact } from "./redact";
import { refusal } from "./refusal";
import { parseAnswer } from "./shapes";
import { describe, type Exchange, type Transport } from "./transport";

/** Some services translate their messages unless a language is asked for. */
export const COMMON_HEADERS = { "frostmoln-id-format": "public", "accept-language": "en" };

/** How long all requests pause after a 429 that gives no hint. */
const UNHINTED_PAUSE_MS = 1000;

/** Sends requests with the credential, and again where that is safe. Paths are whole, from `/v1` on. */
export function createSender(transport: Transport, { endpoint, credential }: SignIn, log: (line: string) => void) {
  const pacer = createPacer();
  const faultPause = createSharedPause();
  let clockOffset = 0;
  const secrets = () => [...credential.secrets(), decodeURIComponent(endpoint.password)];

  async function attempt(exchange: Exchange, scope: Scope, mayRenew = true): Promise<Reply> {
    const untilStopped = <T>(work: Promise<T>) => abandonOnAbort(scope.signal, work, () => interrupted(false));
    const { headers, renew } = await untilStopped(credential.authorize());
    const started = performance.now();
    const response = await transport.exchange({ ...exchange, headers: { ...exchange.headers, ...headers } });
    const { status } = response;
    log(`${describe(exchange)}: HTTP ${status} in ${Math.round(performance.now() - started)} ms`);
    const date = Date.parse(String(response.headers.date));
    if (date) clockOffset = date - Date.now();

    if (status < 300) {
      const parse: Reply["parse"] = (shape) => parseAnswer(shape, response, describe(exchange));
      const isEmpty = response.body.trim() === "";
      // A proxy's page that comes with a 200 must not pass for a write that succeeded.
      if (exchange.method !== "GET" && !isEmpty) parse(v.unknown());
      return { status, isEmpty, size: response.body.length, parse };
    }
    if (status === 401 && renew && mayRenew) return untilStopped(renew()).then(() => attempt(exchange, scope, false));
    const error = refusal(describe(exchange), response, (text) => redact(text, [...secrets(), ...scope.secrets]));
    if (status !== 401) throw error;
    const cure = credential.kind === "key" ? "Check that the key is whole and not revoked." : 'Run "fm auth login".';
    throw error.with(`The credential from ${credential.origin} was rejected. ${cure}`);
  }

  async function send(request: Request, scope: Scope): Promise<Reply> {
    const { method, body, repeatable = method !== "POST" } = request;
    const exchange = {
      method,
      url: urlFor(endpoint, request.path, request.query),
      headers: { ...COMMON_HEADERS, ...(body && { "content-type": "application/json" }) },
      body: body && JSON.stringify(body, (_, value) => (value instanceof Map ? Object.fromEntries(value) : value)),
    };
    const { signal } = scope;
    // Ctrl-C must not cost the answer to a create, which may be the only record of what was made.
    const tryOnce = () =>
      repeatable
        ? attempt({ ...exchange, signal }, scope)
        : withGracePeriod(signal, (late) => attempt({ ...exchange, signal: late }, scope));

    const started = performance.now();
    let earlierTryUnknown = false;
    let ownPauseMs = 0;
    // Waiting behind other requests is left out of the time that retries may take.
    let spentMs = 0;
    for (let retries = 0; ; retries++) {
      const turn = await faultPause
        .waitOut(signal)
        .then(() => pacer.waitForTurn(started, ownPauseMs, signal))
        .catch(() => undefined);
      const sentAt = performance.now();
      try {
        if (!turn || signal.aborted) throw interrupted(false);
        return await reportingTo(turn, tryOnce());
      } catch (error) {
        if (!(error instanceof ApiError)) throw error;
        if (request.isFinal?.(error)) throw error.with("", { retryable: false, outcomeUnknown: earlierTryUnknown });
        if (request.once && isRateLimit(error)) throw error.with("", { outcomeUnknown: true });
        const { retryable, outcomeUnknown = false } = error.facts;
        earlierTryUnknown ||= outcomeUnknown;
        const safe = retryable && (repeatable || !outcomeUnknown);
        spentMs += performance.now() - sentAt;
        const pause = safe ? pauseAfter(error.facts, retries, spentMs) : undefined;
        if (pause === undefined) {
          throw error.with(safe ? `Gave up after ${retries + 1} tries.` : "", { outcomeUnknown: earlierTryUnknown });
        }
        spentMs += pause;
        ownPauseMs = isRateLimit(error) ? pause : 0;
        if (!isRateLimit(error)) faultPause.start(pause);
        log(`Trying again: ${error.message}`);
      }
    }
  }

  return { send, secrets, rateLimitedMs: pacer.heldMs, serverTime: () => Date.now() + clockOffset };
}

const isRateLimit = ({ facts }: ApiError) => facts.status === 429 && facts.retryable === true;

async function reportingTo(turn: Turn, sending: Promise<Reply>): Promise<Reply> {
  try {
    const reply = await sending;
    turn.accepted();
    return reply;
  } catch (error) {
    if (error instanceof ApiError && isRateLimit(error)) turn.refused(hintOf(error.facts) ?? UNHINTED_PAUSE_MS);
    else turn.accepted();
    throw error;
  }
}

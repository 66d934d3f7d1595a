import { messageOf } from "../runtime/errors";
import { ApiError } from "./api-error";
import { type CliLogin, readCliLogin, type Tokens, writeTokens } from "./cli-config";
import { withCliLock } from "./cli-lock";
import { grantTokens } from "./token-grant";
import type { Transport } from "./transport";

const RENEW_AHEAD_SECONDS = 60;

const expiresSoon = ({ expiresAt }: Tokens) => expiresAt > 0 && expiresAt - Date.now() / 1000 <= RENEW_AHEAD_SECONDS;

/** The fm CLI's login. A refresh token works once, and a second use of it revokes the whole login. */
export function tokenCredential(
  login: CliLogin & { tokens: Tokens },
  origin: string,
  endpoint: URL,
  { transport, warn }: { readonly transport: Transport; warn(message: string): void },
) {
  let tokens = login.tokens;
  let lastInFile = tokens;
  let renewal: Promise<void> | undefined;
  let grantedAt = -Infinity;
  const secrets = new Set<string>();

  async function renewUnderLock(): Promise<void> {
    const inFile = (await readCliLogin(login.file, login.context ?? null))?.tokens;
    // If the file has moved on, another run has spent our token. Expiry times alone would miss two in one second.
    if (inFile?.refresh && (inFile.refresh !== lastInFile.refresh || inFile.access !== lastInFile.access)) {
      tokens = lastInFile = inFile;
      if (!expiresSoon(tokens)) return;
    }
    const spent = tokens.refresh;
    if (!spent) return;
    tokens = await grantTokens(transport, endpoint, { ...tokens, refresh: spent }, origin);
    grantedAt = performance.now();
    try {
      await writeTokens(login, spent, tokens);
      lastInFile = tokens;
    } catch (error) {
      const cause = messageOf(error);
      warn(`The renewed login could not be saved in ${login.file}: ${cause}. Run "fm auth login" before the next run.`);
    }
  }

  /** Requests share one renewal. One that fails for good stays failed, so that its token is not presented again. */
  function renew(): Promise<void> {
    renewal ??= withCliLock(login.file, renewUnderLock).then(
      () => {
        renewal = undefined;
      },
      (error: unknown) => {
        if (error instanceof ApiError && error.facts.retryable) renewal = undefined;
        throw error;
      },
    );
    return renewal;
  }

  return {
    kind: "token" as const,
    origin,
    secrets: () => [...secrets],
    async authorize() {
      const asked = performance.now();
      // A server that grants short-lived tokens must not cause a grant for every request.
      const justGranted = asked - grantedAt < (RENEW_AHEAD_SECONDS * 1000) / 2;
      if (tokens.refresh && expiresSoon(tokens) && !justGranted) await renew();
      const sent = tokens;
      secrets.add(sent.access).add(sent.refresh ?? "");
      const renewable = sent.refresh && grantedAt < asked;
      return {
        headers: { authorization: `Bearer ${sent.access}` },
        renew: renewable ? async () => (tokens === sent ? renew() : undefined) : undefined,
      };
    },
  };
}

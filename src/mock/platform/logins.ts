import { newUuid } from "./random";
import type { Settings } from "./settings";

/** One `fm auth login`, through all its refreshes. */
interface Login {
  refreshToken: string;
  revoked: boolean;
}

export function createLogins(settings: Settings) {
  const accessTokens = new Map<string, { login: Login; expiresAt: number }>();
  // Spent tokens stay here, because presenting one has to revoke its login.
  const refreshTokens = new Map<string, Login>();

  function rotate(login: Login): string {
    login.refreshToken = `mock-refresh-${newUuid(settings)}`;
    refreshTokens.set(login.refreshToken, login);
    return login.refreshToken;
  }

  function grantAccess(login: Login, expiresAt: number): string {
    const token = `mock-access-${newUuid(settings)}`;
    accessTokens.set(token, { login, expiresAt });
    return token;
  }

  return {
    /** In the form of the CLI file's `credentials`. */
    mint(lifetime = settings.tokenLifetime) {
      const login = { refreshToken: "", revoked: false };
      const expiresAt = Date.now() + lifetime;
      return {
        access_token: grantAccess(login, expiresAt),
        refresh_token: rotate(login),
        expires_at: Math.floor(expiresAt / 1000),
      };
    },

    refresh(token: string) {
      const login = refreshTokens.get(token);
      if (login && login.refreshToken !== token) login.revoked = true;
      if (!login || login.revoked) return undefined;
      return {
        token_type: "Bearer",
        access_token: grantAccess(login, Date.now() + settings.tokenLifetime),
        refresh_token: settings.rotateRefreshTokens ? rotate(login) : undefined,
        expires_in: settings.sendExpiresIn ? Math.floor(settings.tokenLifetime / 1000) : undefined,
      };
    },

    /** Undefined for a token that is no good now. */
    validUntil(token: string): number | undefined {
      const grant = accessTokens.get(token);
      return grant && !grant.login.revoked && grant.expiresAt > Date.now() ? grant.expiresAt : undefined;
    },

    expireAccessTokens: () => accessTokens.clear(),
  };
}

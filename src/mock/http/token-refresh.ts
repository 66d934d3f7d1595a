import * as v from "valibot";
import { json, type Reply } from "../platform/reply";
import { checkVersion } from "./authentication";
import type { Arrival } from "./call";
import { isForm } from "./request-body";

const CLIENT_ID = "fm-cli";
const grantSchema = v.object({ grant_type: v.string(), client_id: v.string(), refresh_token: v.string() });

const oauthError = (error: string, status = 400) => json({ error }, status);

/** The routes that need no credential. */
export const SIGN_IN_ROUTES: Record<string, (arrival: Arrival) => Reply> = {
  "GET /api/v1/auth/cli-config": ({ cloud, request, origin }) => {
    checkVersion(cloud, request);
    return json({ issuer: `${origin}/api/oidc`, clientId: CLIENT_ID });
  },
  "GET /api/oidc/.well-known/openid-configuration": ({ origin }) =>
    json({ issuer: `${origin}/api/oidc`, token_endpoint: `${origin}/api/oidc/token` }),
  "POST /api/oidc/token": ({ cloud, request }) => {
    const grant = request.body;
    if (!isForm(request.headers) || !v.is(grantSchema, grant)) return oauthError("invalid_request");
    if (grant.grant_type !== "refresh_token") return oauthError("unsupported_grant_type");
    if (grant.client_id !== CLIENT_ID) return oauthError("invalid_client", 401);
    const tokens = cloud.logins.refresh(grant.refresh_token);
    return tokens ? json(tokens) : oauthError("invalid_grant");
  },
};

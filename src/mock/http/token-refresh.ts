import { Hono } from "hono";
import * as v from "valibot";
import type { ApiEnv } from "./api";
import { checkVersion } from "./authentication";
import { isForm } from "./request-body";

const CLIENT_ID = "fm-cli";
const grantSchema = v.object({ grant_type: v.string(), client_id: v.string(), refresh_token: v.string() });

const oauthError = (error: string, status = 400) => Response.json({ error }, { status });

export function tokenRefresh() {
  return new Hono<ApiEnv>()
    .get("/v1/auth/cli-config", ({ env }) => {
      checkVersion(env.cloud, env.request);
      return Response.json({ issuer: `${env.origin}/api/oidc`, clientId: CLIENT_ID });
    })
    .get("/oidc/.well-known/openid-configuration", ({ env }) =>
      Response.json({ issuer: `${env.origin}/api/oidc`, token_endpoint: `${env.origin}/api/oidc/token` }),
    )
    .post("/oidc/token", ({ env: { cloud, request } }) => {
      const grant = request.body;
      if (!isForm(request.headers) || !v.is(grantSchema, grant)) return oauthError("invalid_request");
      if (grant.grant_type !== "refresh_token") return oauthError("unsupported_grant_type");
      if (grant.client_id !== CLIENT_ID) return oauthError("invalid_client", 401);
      const tokens = cloud.logins.refresh(grant.refresh_token);
      return tokens ? Response.json(tokens) : oauthError("invalid_grant");
    });
}

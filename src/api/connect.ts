import * as v from "valibot";
import type { Connection } from "./api";
import { ApiError } from "./api-error";
import { type SignIn, type SignInSettings, signIn } from "./credential";
import { path, shown, urlFor } from "./endpoint";
import { createEventStream } from "./event-stream";
import { sameId } from "./ids";
import { COMMON_HEADERS, createSender } from "./sender";
import { textOrNull } from "./shapes";
import { createTransport } from "./transport";

export interface ConnectOptions {
  readonly userAgent: string;
  readonly signal: AbortSignal;
  /** The setting that forbids writes, if any. */
  readonly readOnly?: string | null;
  log(line: string): void;
  warn(message: string): void;
}

const Me = v.object({ tenantId: textOrNull });

/** Finds a credential and settles the tenant, with one request. */
export async function connect(settings: SignInSettings, options: ConnectOptions): Promise<Connection> {
  const transport = createTransport(options.userAgent);
  const signedIn = await signIn(settings, { transport, warn: options.warn });
  const { send, ...shared } = createSender(transport, signedIn, options.log);

  const me = await send({ method: "GET", path: "/v1/me" }, { signal: options.signal, secrets: [] }).catch((error) => {
    throw explainWrongPath(error, signedIn);
  });
  const tenantId = chooseTenant(me.parse(Me).tenantId, settings, signedIn);
  const tenantPath = path`/v1/tenants/${tenantId}`;

  const events = createEventStream(async () => {
    const { headers } = await signedIn.credential.authorize();
    return transport.open({
      method: "GET",
      url: urlFor(signedIn.endpoint, `${tenantPath}/events`),
      headers: { ...COMMON_HEADERS, ...headers, accept: "text/event-stream", "cache-control": "no-cache" },
    });
  }, options.log);

  const cache = new Map<string, unknown>();
  return {
    ...events,
    tenantId,
    endpoint: shown(signedIn.endpoint),
    credential: `${signedIn.credential.kind === "key" ? "API key" : "login"} from ${signedIn.credential.origin}`,
    cache,
    ...shared,
    openUnsigned: transport.open,
    async send(request, scope) {
      if (options.readOnly && request.method !== "GET") {
        throw new ApiError(
          `${options.readOnly} is set, so the ${request.method} was not sent. Unset it to make changes.`,
        );
      }
      const forget = () => request.method !== "GET" && cache.clear();
      const whole = request.path.startsWith("/v1/") ? request : { ...request, path: tenantPath + request.path };
      forget();
      return send(whole, scope).finally(forget);
    },
  };
}

function chooseTenant(home: string | null, { tenantId }: SignInSettings, { credential }: SignIn): string {
  if (tenantId && home && credential.kind === "key" && !sameId(tenantId.value, home)) {
    throw new ApiError(
      `${tenantId.origin} is ${tenantId.value}, but the API key from ${credential.origin} belongs to tenant ${home}. Use a key of that tenant, or unset ${tenantId.origin}.`,
    );
  }
  const tenant = tenantId?.value ?? home;
  if (!tenant) throw new ApiError(`The credential from ${credential.origin} has no tenant of its own. Set tenant_id.`);
  return tenant;
}

function explainWrongPath(error: unknown, { endpoint, endpointOrigin }: SignIn): unknown {
  if (!(error instanceof ApiError) || error.facts.status !== 404) return error;
  // No object was asked for, so this must never read as "gone".
  const facts = { shape: "other" } as const;
  if (endpoint.pathname.split("/")[1] === "api") return error.with(`Check ${endpointOrigin}.`, facts);
  return error.with(
    `The API is served under /api: set ${endpointOrigin} to ${shown(new URL("/api", endpoint))}.`,
    facts,
  );
}

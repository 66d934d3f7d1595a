import { SettingError } from "../net/address";
import { basicLogin } from "../net/proxy";
import { CONNECT_OPTIONS } from "../net/undici";
import { abandonOnAbort, withTimeout } from "../runtime/abort";
import { codeOf, messageOf } from "../runtime/errors";
import { ApiError, interrupted } from "./api-error";
import { createBodyReader, MAX_BODY_MIB } from "./body-reader";
import { ConnectionPools, type Exchange, NotSent, type OpenResponse } from "./connection-pools";
import { shown } from "./endpoint";

export type { Exchange };

const REQUEST_TIMEOUT_MS = 60_000;
const MAX_REDIRECTS = 3;

export interface Response {
  readonly status: number;
  readonly headers: OpenResponse["headers"];
  readonly body: string;
}

/** HTTP over connections that stay open, through the proxy that the environment names. */
export interface Transport {
  exchange(request: Exchange): Promise<Response>;
  /** For a body that is read as it comes. */
  open(request: Exchange): Promise<OpenResponse>;
}

export function createTransport(userAgent: string): Transport {
  const pools = new ConnectionPools();
  const readBody = createBodyReader();

  const open = (request: Exchange) => {
    const { username, password } = request.url;
    const login = username && { authorization: basicLogin(decodeURIComponent(username), decodeURIComponent(password)) };
    const headers = { "user-agent": userAgent, accept: "application/json", ...login, ...request.headers };
    return pools.request({ ...request, headers });
  };

  async function exchange(request: Exchange, redirects = 0): Promise<Response> {
    const response = await withinTime(request, async (signal) => {
      const {
        statusCode: status,
        headers,
        body,
      } = await open({ ...request, headers: { "accept-encoding": "gzip", ...request.headers }, signal });
      const text = await readBody(body, signal);
      if (text !== undefined) return { status, headers, body: text };
      throw new ApiError(`The answer to ${describe(request)} is larger than the limit of ${MAX_BODY_MIB} MiB.`, {
        outcomeUnknown: true,
      });
    });
    const { status, headers } = response;
    if (status < 300 || status >= 400) return response;

    const target = URL.parse(String(headers.location), request.url.href);
    const keepsMethod = request.method === "GET" || status === 307 || status === 308;
    if (target?.origin === request.url.origin && headers.location && keepsMethod && redirects < MAX_REDIRECTS) {
      return exchange({ ...request, url: target }, redirects + 1);
    }
    throw new ApiError(
      `${describe(request)} answered with a redirect to ${target?.origin ?? "an invalid URL"}, which was not followed: credentials go to the configured endpoint only. Check api_endpoint.`,
      { status, outcomeUnknown: !keepsMethod },
    );
  }

  return { open, exchange };
}

export const describe = ({ method, url }: Pick<Exchange, "method" | "url">) => `${method} ${shown(url)}`;

/** Undefined if the body is not JSON. */
export function jsonOf({ body }: Response): unknown {
  try {
    return JSON.parse(body);
  } catch {
    return undefined;
  }
}

async function withinTime<T>(request: Exchange, run: (signal: AbortSignal) => Promise<T>): Promise<T> {
  if (request.signal?.aborted) throw interrupted(false);
  const unanswered = () =>
    request.signal?.aborted
      ? interrupted(true)
      : new ApiError(`${describe(request)} got no answer within ${REQUEST_TIMEOUT_MS / 1000} s.`, LOST);
  try {
    // A request does not notice an abort while it is still connecting.
    return await withTimeout(request.signal, REQUEST_TIMEOUT_MS, (signal) =>
      abandonOnAbort(signal, run(signal), unanswered),
    );
  } catch (error) {
    throw error instanceof ApiError ? error : networkError(request, error);
  }
}

const LOST = { outcomeUnknown: true, retryable: true };
/** An unknown host, a bad certificate, or a header that cannot be sent. */
const MISCONFIGURED = /ENOTFOUND|CERT|SSL|TLS|EPROTO|INVALID_|UNABLE_TO_/;

function networkError(request: Exchange, error: unknown): ApiError {
  const cause = error instanceof NotSent ? error.cause : error;
  const code = codeOf(cause);
  const said =
    code === "UND_ERR_CONNECT_TIMEOUT"
      ? `no connection within ${CONNECT_OPTIONS.timeout / 1000} s`
      : messageOf(cause).trim() || code;
  if (!(error instanceof NotSent))
    return new ApiError(`The connection broke during ${describe(request)}: ${said}.`, LOST);
  const failure = `Cannot reach ${request.url.origin}: ${said}.`;
  if (cause instanceof SettingError) return new ApiError(failure, { retryable: false, outcomeUnknown: false });
  const advice = /E[MN]FILE$/.test(code)
    ? "Too many files are open. Raise the limit (ulimit -n), or lower -parallelism."
    : "Check api_endpoint (or FROSTMOLN_API_ENDPOINT), the network and any proxy.";
  return new ApiError(`${failure} ${advice}`, { retryable: !MISCONFIGURED.test(code), outcomeUnknown: false });
}

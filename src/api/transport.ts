import { subscribe } from "node:diagnostics_channel";
import { setDefaultAutoSelectFamilyAttemptTimeout } from "node:net";
import { type Dispatcher, EnvHttpProxyAgent } from "undici";
import { abandonOnAbort, withTimeout } from "../runtime/abort";
import { codeOf, messageOf } from "../runtime/errors";
import { ApiError, interrupted } from "./api-error";
import { shown } from "./endpoint";

const REQUEST_TIMEOUT_MS = 60_000;
/** Several times a list of 10,000 instances. */
const MAX_BODY_MIB = 32;
const MAX_REDIRECTS = 3;
/** Node gives up on each of a host's addresses but the last after 250 ms, which is too soon for a distant host. */
const ADDRESS_TIMEOUT_MS = 2000;

export interface Exchange {
  readonly method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  readonly url: URL;
  readonly headers: { readonly [name: string]: string };
  /** One that comes in pieces needs a `content-length`. */
  readonly body?: string | AsyncIterable<Buffer>;
  readonly signal?: AbortSignal;
}

export interface Response {
  readonly status: number;
  readonly headers: Dispatcher.ResponseData["headers"];
  readonly body: string;
}

/** HTTP over connections that stay open, through the proxy that the environment names. */
export interface Transport {
  exchange(request: Exchange): Promise<Response>;
  /** For a body that is read as it comes. */
  open(request: Exchange): Promise<Dispatcher.ResponseData>;
}

export function createTransport(userAgent: string): Transport {
  setDefaultAutoSelectFamilyAttemptTimeout(ADDRESS_TIMEOUT_MS);
  const dispatcher = new EnvHttpProxyAgent({ keepAliveTimeout: 30_000 });

  const open = ({ method, url, headers, body, signal }: Exchange) => {
    const login = `${decodeURIComponent(url.username)}:${decodeURIComponent(url.password)}`;
    const basic = url.username ? { authorization: `Basic ${Buffer.from(login).toString("base64")}` } : {};
    return dispatcher.request({
      method,
      origin: url.origin,
      path: url.pathname + url.search,
      headers: { "user-agent": userAgent, accept: "application/json", ...basic, ...headers },
      // undici takes any async iterable, though its types do not say so.
      body: body as Dispatcher.RequestOptions["body"],
      signal,
    });
  };

  async function exchange(request: Exchange, redirects = 0): Promise<Response> {
    const response = await withinTime(request, async (signal) => {
      const { statusCode: status, headers, body } = await open({ ...request, signal });
      return { status, headers, body: await readBody(body, request) };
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

async function readBody(body: AsyncIterable<Buffer>, request: Exchange): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body) {
    size += chunk.length;
    if (size > MAX_BODY_MIB * 2 ** 20) {
      throw new ApiError(`The answer to ${describe(request)} is larger than the limit of ${MAX_BODY_MIB} MiB.`, {
        outcomeUnknown: true,
      });
    }
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

async function withinTime<T>(request: Exchange, run: (signal: AbortSignal) => Promise<T>): Promise<T> {
  if (request.signal?.aborted) throw interrupted(false);
  const unanswered = () =>
    request.signal?.aborted
      ? interrupted(true)
      : new ApiError(`${describe(request)} got no answer within ${REQUEST_TIMEOUT_MS / 1000} s.`, LOST);
  try {
    // undici does not notice an abort while it is still connecting.
    return await withTimeout(request.signal, REQUEST_TIMEOUT_MS, (signal) =>
      abandonOnAbort(signal, run(signal), unanswered),
    );
  } catch (error) {
    throw error instanceof ApiError ? error : networkError(request, error);
  }
}

const LOST = { outcomeUnknown: true, retryable: true };
/** An unknown host, a bad certificate, a proxy's refusal, or a request that undici will not send. */
const MISCONFIGURED = /ENOTFOUND|CERT|SSL|TLS|UNABLE_TO_|UND_ERR_(ABORTED|PRX|INVALID_ARG)/;

/** Errors that came before a request was sent. A code does not tell: ETIMEDOUT and ECONNRESET can come at any time. */
const connectErrors = new WeakSet<Error>();
subscribe("undici:client:connectError", (message) => connectErrors.add((message as { error: Error }).error));

function networkError(request: Exchange, error: unknown): ApiError {
  const code = codeOf(error);
  const cause = messageOf(error).trim() || code;
  const misconfigured = MISCONFIGURED.test(code);
  if (!misconfigured && !(error instanceof Error && connectErrors.has(error))) {
    return new ApiError(`The connection broke during ${describe(request)}: ${cause}.`, LOST);
  }
  const advice = /^E[MN]FILE$/.test(code)
    ? "Too many files are open. Raise the limit (ulimit -n), or lower -parallelism."
    : "Check api_endpoint (or FROSTMOLN_API_ENDPOINT), the network and any proxy.";
  return new ApiError(
    `Cannot reach ${request.url.origin}: ${cause}. ${advice}`,
    // A TLS error can also strike in the middle of an answer.
    { retryable: !misconfigured, outcomeUnknown: /DECRYPT|RECORD_MAC/.test(code) },
  );
}

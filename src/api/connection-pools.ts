import { setImmediate } from "node:timers/promises";
import type { SecureContext } from "node:tls";
import type { Dispatcher } from "undici";
import { formatAddress, SettingError } from "../net/address";
import { openTunnel, ProxyRefusal } from "../net/proxy";
import { createTrust } from "../net/trust";
import { CONNECT_OPTIONS, loadUndici, type Undici, withHttpParser } from "../net/undici";
import { codeOf, messageOf } from "../runtime/errors";
import { addressOf, type NamedProxy, proxyFor } from "./proxy-settings";

/** An idle connection is dropped after 30 s, or 2 s before the server says that it will drop it. */
const KEEP_ALIVE = { keepAliveTimeout: 30_000, keepAliveMaxTimeout: 30_000, keepAliveTimeoutThreshold: 2000 };

export interface Exchange {
  readonly method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  readonly url: URL;
  readonly headers: { readonly [name: string]: string };
  /** One that comes in pieces needs a `content-length`. */
  readonly body?: string | AsyncIterable<Buffer>;
  readonly signal?: AbortSignal;
}

export type OpenResponse = Pick<Dispatcher.ResponseData, "statusCode" | "headers" | "body">;

/** The request failed before its first byte was written, so the server has done nothing. */
export class NotSent extends Error {
  constructor(cause: unknown) {
    super(messageOf(cause), { cause });
  }
}

/** One undici pool for each origin, behind the proxy that the environment names for it. */
export class ConnectionPools {
  private readonly pools = new Map<string, Dispatcher>();
  private readonly trust = createTrust();

  async request({ url, body, ...request }: Exchange): Promise<OpenResponse> {
    const undici = await loadUndici();
    // Node polls its sockets meanwhile, so a write is not sent on a connection whose close has already arrived.
    if (request.method !== "GET") await setImmediate();
    let isSent = false;
    const send = (system?: SecureContext) =>
      this.poolFor(undici, url, system)
        .compose(onSend(() => (isSent = true)))
        // undici takes any async iterable, though its types do not say so.
        .request({ ...request, origin: url.origin, path: url.pathname + url.search, body: body as string });
    const attempt = () => withHttpParser(() => this.trust(addressOf(url), send));
    // undici also fails a request that was only waiting for a kept connection when that was reset.
    const isStale = (error: unknown) => !isSent && codeOf(error) === "ECONNRESET" && typeof body !== "object";
    return attempt()
      .catch((error: unknown) => (isStale(error) ? attempt() : Promise.reject(error)))
      .catch((error: unknown) => Promise.reject(isSent ? error : new NotSent(error)));
  }

  private poolFor(undici: Undici, url: URL, secureContext?: SecureContext): Dispatcher {
    const key = `${url.origin} ${secureContext ? "system" : "node"}`;
    const pool = this.pools.get(key) ?? this.open(undici, url, secureContext).compose(decompression(undici));
    this.pools.set(key, pool);
    return pool;
  }

  private open({ Dispatcher, Pool, ProxyAgent }: Undici, url: URL, secureContext?: SecureContext): Dispatcher {
    const connect = { ...CONNECT_OPTIONS, secureContext };
    const proxy = proxyFor(url);
    if (!proxy) return new Pool(url.origin, { ...KEEP_ALIVE, connect });
    const tunnel = () =>
      openTunnel(proxy, addressOf(url), { trust: this.trust }).then(
        (socket) => ({ statusCode: 200, socket }),
        (error: unknown) => Promise.reject(proxyError(proxy, error)),
      );
    return new ProxyAgent({
      ...KEEP_ALIVE,
      uri: `http://${formatAddress(proxy)}`,
      requestTls: connect,
      // The agent gets its tunnels where SSH gets them.
      clientFactory: () => Object.assign(new Dispatcher(), { connect: tunnel }),
    });
  }
}

/** undici starts a request just before it writes the first byte. */
const onSend =
  (notify: () => void): Dispatcher.DispatcherComposeInterceptor =>
  (dispatch) =>
  (options, handler) => {
    const start = handler.onRequestStart?.bind(handler);
    handler.onRequestStart = (controller, context) => {
      notify();
      start?.(controller, context);
    };
    return dispatch(options, handler);
  };

/** undici warns that this is experimental, which would end up on the user's terminal. */
function decompression({ interceptors }: Undici) {
  const { emitWarning } = process;
  process.emitWarning = () => {};
  const interceptor = interceptors.decompress({ skipErrorResponses: false });
  process.emitWarning = emitWarning;
  return interceptor;
}

function proxyError({ label }: NamedProxy, error: unknown): Error {
  if (error instanceof SettingError) return error;
  if (error instanceof ProxyRefusal && error.about !== "target") {
    const cure =
      error.about === "login"
        ? "Check the login in that variable"
        : "Have it allow this host, or list the host in NO_PROXY";
    return new SettingError(`${label} refused the connection (${error.message}). ${cure}`);
  }
  // The agent would put a message of its own in place of ours if it knew the code.
  return Object.assign(new Error(`${label} failed: ${messageOf(error)}`), { code: `PROXY_${codeOf(error)}` });
}

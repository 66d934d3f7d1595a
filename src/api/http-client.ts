import http, { type ClientRequest, type IncomingHttpHeaders } from "node:http";
import type { Socket } from "node:net";
import { Readable } from "node:stream";
import { messageOf } from "../runtime/errors";
import { createDialer } from "./dialer";

const IDLE_MS = 30_000;
/** An idle connection is dropped this long before the server says that it will drop it. */
const IDLE_MARGIN_MS = 2000;
/** For the event stream and uploads, which have no short limit of their own. */
const SILENCE_MS = 300_000;

export interface Exchange {
  readonly method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  readonly url: URL;
  readonly headers: { readonly [name: string]: string };
  /** One that comes in pieces needs a `content-length`. */
  readonly body?: string | AsyncIterable<Buffer>;
  readonly signal?: AbortSignal;
}

export interface OpenResponse {
  readonly statusCode: number;
  readonly headers: IncomingHttpHeaders;
  readonly body: AsyncIterable<Buffer> & { destroy(): void };
}

/** The request failed before its first byte was written, so the server has done nothing. */
export class NotSent extends Error {
  constructor(cause: unknown) {
    super(messageOf(cause), { cause });
  }
}

/** HTTP/1.1 over connections that stay open. */
export class HttpClient {
  private readonly dial = createDialer();
  private readonly pools = new Map<string, Pool>();

  async request(exchange: Exchange): Promise<OpenResponse> {
    const { url } = exchange;
    const pool = this.pools.get(url.origin) ?? new Pool(() => this.dial(url));
    this.pools.set(url.origin, pool);
    for (;;) {
      const response = await attempt(exchange, pool);
      if (response !== "stale") return response;
    }
  }
}

/** The connections to one origin. */
class Pool extends http.Agent {
  /** How long a connection may stay idle, going by the latest answer. */
  idleMs = IDLE_MS;

  constructor(private readonly dial: () => Promise<Socket>) {
    super({ keepAlive: true });
  }

  override createConnection(_options: unknown, done?: (error: Error | null, socket: Socket) => void): undefined {
    // Node takes an error without a socket, though its types do not say so.
    this.dial().then((socket) => done?.(null, socket), done as (error: Error) => void);
  }

  override keepSocketAlive(socket: Socket): boolean {
    if (this.idleMs <= 0) return false;
    socket.setTimeout(this.idleMs).unref();
    return true;
  }
}

/** Gives "stale" if a kept connection turned out to be closed before anything was written to it. */
function attempt({ method, url, headers, body, signal }: Exchange, pool: Pool): Promise<OpenResponse | "stale"> {
  return new Promise((resolve, reject) => {
    const content = typeof body === "string" ? Buffer.from(body) : body;
    const length = Buffer.isBuffer(content) && { "content-length": content.length };
    let request: ClientRequest;
    try {
      const path = url.pathname + url.search;
      request = http.request({ agent: pool, method, path, headers: { host: url.host, ...length, ...headers }, signal });
    } catch (error) {
      return reject(new NotSent(error));
    }

    let sent = false;
    function failed(error: Error): void {
      if (sent) reject(error);
      else if (request.reusedSocket && !signal?.aborted) resolve("stale");
      else reject(new NotSent(error));
    }
    function giveUp(error: Error): void {
      failed(error);
      request.destroy(error);
    }
    function send(): void {
      sent = !request.destroyed && request.socket?.writable === true;
      if (!sent) giveUp(new Error("the connection was closed"));
      else if (!content || Buffer.isBuffer(content)) request.end(content);
      else {
        const source = Readable.from(content, { objectMode: false });
        request.once("close", () => source.destroy());
        source.on("error", giveUp).pipe(request);
      }
    }

    request.on("error", failed);
    request.setTimeout(SILENCE_MS, () => giveUp(new Error(`nothing came for ${SILENCE_MS / 1000} s`)));
    // Between two immediates Node polls its sockets, and so learns of a close that has already arrived.
    request.once("socket", () => (request.reusedSocket ? setImmediate(() => setImmediate(send)) : send()));
    request.once("response", (response) => {
      // Some servers announce the close of an idle connection with a 408.
      if (!sent) return giveUp(new Error("an answer came before the request"));
      const seconds = /timeout=(\d+)/i.exec(String(response.headers["keep-alive"]))?.[1];
      pool.idleMs = seconds ? Math.min(Number(seconds) * 1000 - IDLE_MARGIN_MS, IDLE_MS) : IDLE_MS;
      // An upload that is refused early is not sent to its end.
      response.once("end", () => request.writableEnded || request.destroy());
      resolve({ statusCode: response.statusCode ?? 0, headers: response.headers, body: response });
    });
    request.once("upgrade", (_, socket) => {
      socket.destroy();
      giveUp(new Error("the server switched to another protocol"));
    });
  });
}

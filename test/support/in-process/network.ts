import { setMaxListeners } from "node:events";
import { Readable } from "node:stream";
import { ConnectionPools } from "../../../src/api/connection-pools";

/** Nothing listens here. The requests never leave the process. */
export const ORIGIN = "http://127.0.0.1:1";

const broken = () => Object.assign(new Error("socket hang up"), { code: "ECONNRESET" });
const ENDED = broken();

/** The part of a response's body that the provider uses. A stream is only made where one is needed. */
function bodyOf(body, signal) {
  if (typeof body !== "string") return Readable.fromWeb(body, { signal }).on("error", () => {});
  return {
    async *[Symbol.asyncIterator]() {
      yield Buffer.from(body);
    },
    on: () => ({ destroy() {} }),
  };
}

/** An upload stays bytes, since it need not be text. */
async function wholeBody(body) {
  if (body === undefined || body === null || typeof body === "string") return body ?? undefined;
  return Buffer.from(await new Response(body).arrayBuffer());
}

/**
 * Puts `answer` in the place of undici's connections, so that retries, polling and the event stream above them are
 * the provider's real code.
 */
export function replaceNetwork(answer) {
  const original = ConnectionPools.prototype.request;
  const processOf = new WeakMap();
  let newest = new AbortController();

  ConnectionPools.prototype.request = async function ({ method, url, headers, body, signal }) {
    if (url.origin !== ORIGIN) throw new Error(`An in-process test cannot reach ${url.origin}.`);
    if (!processOf.has(this)) processOf.set(this, newest.signal);
    const ended = processOf.get(this);
    const whole = await wholeBody(body);
    signal?.throwIfAborted();
    if (ended.aborted) throw broken();

    const reply = await new Promise((resolve, reject) => {
      const hangUp = () => settle(reject)(signal?.aborted ? signal.reason : broken());
      const settle = (finish) => (outcome) => {
        for (const each of [signal, ended]) each?.removeEventListener("abort", hangUp);
        finish(outcome);
      };
      for (const each of [signal, ended]) each?.addEventListener("abort", hangUp);
      answer({ method, url: ORIGIN + url.pathname + url.search, headers, body: whole, signal: ended }).then(
        (answered) => answered !== "hang" && settle(resolve)(answered),
        settle(reject),
      );
    });
    if (reply === "reset") throw broken();
    // An HTTP server adds the date.
    const answered = { date: new Date().toUTCString(), ...reply.headers };
    return { statusCode: reply.status, headers: answered, body: bodyOf(reply.body, ended) };
  };

  return {
    /** Call it as a provider process starts. It gives the function that breaks that process's connections. */
    connect() {
      const process = new AbortController();
      setMaxListeners(0, process.signal);
      newest = process;
      return () => process.abort(ENDED);
    },
    restore() {
      ConnectionPools.prototype.request = original;
    },
  };
}

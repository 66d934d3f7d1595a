import { setMaxListeners } from "node:events";
import { Readable } from "node:stream";
import { Dispatcher } from "undici";

/** Nothing listens here. The requests never leave the process. */
export const ORIGIN = "http://127.0.0.1:1";

const broken = () => Object.assign(new Error("other side closed"), { code: "UND_ERR_SOCKET" });
const ENDED = broken();

/** The part of undici's response body that a client uses. A stream is only made where one is needed. */
function bodyOf(body, signal) {
  if (typeof body !== "string") {
    const stream = Readable.fromWeb(body, { signal }).on("error", () => {});
    return Object.assign(stream, { dump: async () => void stream.destroy() });
  }
  return {
    async *[Symbol.asyncIterator]() {
      yield Buffer.from(body);
    },
    text: async () => body,
    json: async () => JSON.parse(body),
    dump: async () => {},
    destroy() {},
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
  const original = Dispatcher.prototype.request;
  const processOf = new WeakMap();
  let newest = new AbortController();

  Dispatcher.prototype.request = async function ({ method, origin, path, headers, body, signal }) {
    if (new URL(origin).origin !== ORIGIN) throw new Error(`An in-process test cannot reach ${origin}.`);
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
      answer({ method, url: ORIGIN + path, headers, body: whole, signal: ended }).then(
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
      Dispatcher.prototype.request = original;
    },
  };
}

import pLimit from "p-limit";
import { type Api, bindApi, type Connection, type Reply } from "../../api/api";

/** Enough to hide the latency. The platform's rate limit slows all of them down together. */
const REQUESTS_AT_ONCE = 64;

/** An API that queues its requests, and answers a repeated one from memory. One that failed is sent again. */
export function sharingReads(api: Api): Api {
  const inTurn = pLimit(REQUESTS_AT_ONCE);
  const replies = new Map<string, Promise<Reply>>();
  const send: Connection["send"] = (request, scope) => {
    const key = `${request.method} ${request.path} ${JSON.stringify(request.query ?? {})}`;
    const earlier = replies.get(key);
    if (earlier) return earlier;
    const reply = inTurn(() => api.connection.send(request, scope));
    replies.set(key, reply);
    reply.catch(() => replies.delete(key));
    return reply;
  };
  return bindApi({ ...api.connection, send }, { signal: api.signal, secrets: api.secrets });
}

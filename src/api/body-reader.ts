import { abandonOnAbort } from "../runtime/abort";

/** Several times a list of 10,000 instances. */
export const MAX_BODY_MIB = 32;
const MAX_BODY_BYTES = MAX_BODY_MIB * 2 ** 20;
/** A body up to this size never waits, so that a large one which stalls holds up no ordinary answer. */
const SMALL_BYTES = 256 * 1024;

/**
 * Gives the function that reads a body whole, or gives undefined for one that is too large. While the large bodies
 * under way hold more than one may, only the oldest is read on. The others wait, and TCP makes their senders wait.
 */
export function createBodyReader() {
  /** The bytes so far of each large body under way, oldest first. */
  const large = new Map<object, number>();
  let wakeAll = () => {};
  const nextEnd = () => new Promise<void>((resolve) => (wakeAll = resolve));
  let oneEnded = nextEnd();

  function mustWait(body: object): boolean {
    const [oldest] = large.keys();
    return body !== oldest && [...large.values()].reduce((sum, size) => sum + size) > MAX_BODY_BYTES;
  }

  return async function readBody(body: AsyncIterable<Buffer>, signal: AbortSignal): Promise<string | undefined> {
    const chunks: Buffer[] = [];
    let size = 0;
    try {
      for await (const chunk of body) {
        size += chunk.length;
        if (size > MAX_BODY_BYTES) return undefined;
        chunks.push(chunk);
        if (size <= SMALL_BYTES) continue;
        large.set(body, size);
        while (mustWait(body)) await abandonOnAbort(signal, oneEnded);
      }
      return new TextDecoder().decode(Buffer.concat(chunks));
    } finally {
      if (large.delete(body)) {
        wakeAll();
        oneEnded = nextEnd();
      }
    }
  };
}

import { interrupted } from "../../api/api-error";
import { idKey } from "../../api/ids";
import { abandonOnAbort } from "../../runtime/abort";
import { type PlatformProvider, perRun } from "../provider/platform";

const queuesOf = perRun(() => new Map<string, Promise<unknown>>());

/** Runs after all earlier work on the object with this ID, whichever type asked for it. */
export async function withLock<T>(
  id: string,
  { provider, signal }: { provider: PlatformProvider; signal: AbortSignal },
  work: () => Promise<T>,
): Promise<T> {
  const queues = queuesOf(provider);
  const earlier = queues.get(idKey(id)) ?? Promise.resolve();
  const result = abandonOnAbort(signal, earlier, () => interrupted(false)).then(work);
  queues.set(idKey(id), Promise.allSettled([earlier, result]));
  return result;
}

// Rolling changes: resources that share a `serial` name are applied one at a time, until one fails.
import { type AnyResource, Failure, optional, string } from "../../framework";
import { abandonOnAbort } from "../../runtime/abort";
import type { RemoteProvider } from "./settings";

const serial = optional(
  string,
  "A name for a rolling change. Resources that share it are created, updated and destroyed one at a time, and after one fails the rest do not start.",
  { local: true },
);

interface Caller {
  readonly provider: RemoteProvider;
  readonly signal: AbortSignal;
}

/** For each name in a run: resolves when all that were queued have ended, to whether they all succeeded. */
const queues = new WeakMap<RemoteProvider, Map<string, Promise<boolean>>>();

function inTurn<T>(name: unknown, { provider, signal }: Caller, work: () => Promise<T>): Promise<T> {
  if (typeof name !== "string" || name === "") return work();
  const ofRun = queues.get(provider) ?? new Map<string, Promise<boolean>>();
  queues.set(provider, ofRun);
  const result = abandonOnAbort(signal, ofRun.get(name) ?? Promise.resolve(true)).then((mayStart) => {
    if (mayStart) return work();
    throw new Failure(
      "Not started, because another resource with the same serial failed",
      "Nothing was changed for this resource. Fix the other error and apply again.",
    );
  });
  const succeeded = result.then(
    () => true,
    () => false,
  );
  ofRun.set(name, succeeded);
  return result;
}

/** Gives a resource the `serial` argument. The wait comes before its handlers, so it counts toward no timeout. */
export function withSerial(resource: AnyResource<RemoteProvider>): AnyResource<RemoteProvider> {
  const { create, update, delete: destroy } = resource;
  return {
    ...resource,
    attributes: { ...resource.attributes, serial },
    create: (input, context) => inTurn(input.serial, context, () => create(input, context)),
    update: update && ((change, context) => inTurn(change.input.serial, context, () => update(change, context))),
    delete: (prior, context) => inTurn(prior.serial, context, () => destroy(prior, context)),
  };
}

import type { Schema } from "../framework/attributes";
import type { Call } from "../framework/context";
import type { Opened } from "../framework/ephemeral-resource";
import { messageOf } from "../runtime/errors";
import { log } from "./log";

/** Terraform sends no close after an interrupt or a failed dependent, so what is open is remembered here. */
export interface OpenEphemerals<P> {
  /** The handle goes to Terraform as private data, and comes back with a renew or a close. */
  add(call: Call<P>, opening: Promise<Opened<Schema, P>>): string;
  get(handle: string): Promise<Opened<Schema, P> | undefined>;
  /** Closing twice does the work once. */
  close(handle: string, call: Call<P>): Promise<void>;
  /** Also waits for those that are still opening or closing. Failures can only go to the log. */
  closeAll(): Promise<void>;
}

export function trackEphemerals<P>(): OpenEphemerals<P> {
  const all = new Map<
    string,
    { call: Call<P>; opened: Promise<Opened<Schema, P> | undefined>; closed?: Promise<void> }
  >();
  let count = 0;

  async function close(handle: string, call: Call<P>): Promise<void> {
    const entry = all.get(handle);
    if (!entry) return;
    // The call's own signal is aborted after an interrupt, which is when closing matters most.
    const context = { ...call, signal: new AbortController().signal };
    entry.closed ??= entry.opened.then((opened) => opened?.close?.(context)).finally(() => all.delete(handle));
    return entry.closed;
  }

  return {
    add(call, opening) {
      const handle = String(++count);
      all.set(handle, { call, opened: opening.catch(() => undefined) });
      return handle;
    },
    get: async (handle) => all.get(handle)?.opened,
    close,
    async closeAll() {
      const closing = [...all].map(([handle, { call }]) =>
        close(handle, call).catch((error) => log("error", `Cannot close ${call.typeName}: ${messageOf(error)}`)),
      );
      await Promise.all(closing);
    },
  };
}

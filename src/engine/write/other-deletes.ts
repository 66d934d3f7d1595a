// What the deletes of one run know of each other.

import { setMaxListeners } from "node:events";
import { awaitReads } from "../../api/poll";
import type { Context, Schema, Values } from "../../framework";
import { sleep } from "../../runtime/abort";
import type { ObjectType } from "../declare/object-type";
import { askIfPossible } from "../provider/boundary";
import { importCommands } from "../provider/explain";
import { type PlatformProvider, perRun } from "../provider/platform";
import { findAfterDelete } from "../read/absence";
import { openStore } from "../read/store";
import { isMadeAgain } from "../tracking/tracker";

/** An object that left state on the platform's word, and that no read has shown to be gone yet. */
export interface Unconfirmed {
  readonly type: ObjectType;
  readonly typeName: string;
  readonly prior: Values;
  readonly id: string;
}

/** Long enough for Terraform to begin the next delete, if there is one. */
const NEXT_DELETE_MS = 250;

export const deletesOf = perRun(() => ({
  running: 0,
  begun: 0,
  lastDoneAt: -Infinity,
  unconfirmed: [] as Unconfirmed[],
}));

/** Every delete of the run goes through here. The last one to end confirms those that were left unconfirmed. */
export async function trackDelete(context: Context<Schema, PlatformProvider>, work: () => Promise<void>) {
  const deletes = deletesOf(context.provider);
  deletes.running++;
  deletes.begun++;
  try {
    await work();
    deletes.lastDoneAt = performance.now();
  } finally {
    while (deletes.running === 1 && deletes.unconfirmed.length > 0) {
      const { begun } = deletes;
      await sleep(NEXT_DELETE_MS, context.signal).catch(() => {});
      if (deletes.begun === begun) await confirm(deletes.unconfirmed.splice(0), context);
    }
    deletes.running--;
  }
}

async function confirm(all: readonly Unconfirmed[], context: Context<Schema, PlatformProvider>): Promise<void> {
  let left = all;
  await askIfPossible(context, (api) =>
    awaitReads(api, async (bounded) => {
      setMaxListeners(0, bounded.signal);
      const found = await Promise.all(
        left.map(({ type, prior, id }) => findAfterDelete(type, openStore(type, prior), id, bounded)),
      );
      left = left.filter(({ type, prior, id }, at) => found[at] && !isMadeAgain(type, prior, id, context));
      return left.length === 0 || undefined;
    }),
  );
  if (left.length === 0) return;
  const commands = left.map(({ type, typeName, prior, id }) => importCommands(type, typeName, prior, [{ id }]));
  context.warn(
    "Some deleted objects were not seen to go",
    `The platform said that it had deleted these, so they have left state. But its list still shows them, or cannot be read. If one still exists, import it and destroy it again:\n${commands.join("\n")}`,
  );
}

import { createParser } from "eventsource-parser";
import { sleep } from "../runtime/abort";
import type { Connection } from "./api";
import type { OpenResponse } from "./connection-pools";

const REOPEN_MS = 2000;
const LONGEST_REOPEN_MS = 60_000;
const MAX_FRAME_CHARACTERS = 2 ** 20;

/**
 * One stream for all waits, opened by the first. An event only wakes them up to look again, so losing one costs time
 * alone. Any event wakes every wait, since nothing promises that events and operations name a type alike.
 */
export function createEventStream(
  open: () => Promise<OpenResponse>,
  log: (line: string) => void,
): Pick<Connection, "watch" | "isWatching"> {
  const listeners = new Set<() => void>();
  let running = false;
  let connected = false;

  function wakeAll(): void {
    for (const wakeUp of listeners) wakeUp();
  }

  async function listen(): Promise<void> {
    const { statusCode, headers, body } = await open();
    if (statusCode !== 200 || !String(headers["content-type"]).startsWith("text/event-stream")) {
      body.on("error", () => {}).destroy();
      throw new Error(`HTTP ${statusCode}`);
    }
    connected = true;
    // Nothing is replayed, so whatever happened before now went unseen.
    wakeAll();
    const parser = createParser({ maxBufferSize: MAX_FRAME_CHARACTERS, onEvent: wakeAll });
    for await (const chunk of body) parser.feed(String(chunk));
  }

  async function keepOpen(): Promise<void> {
    running = true;
    for (let pause = REOPEN_MS; listeners.size > 0; pause = Math.min(pause * 2, LONGEST_REOPEN_MS)) {
      await listen().catch((error: Error) => log(`No event stream, so waits poll: ${error.message}`));
      if (connected) {
        connected = false;
        pause = REOPEN_MS;
        wakeAll();
      }
      await sleep(pause);
    }
    running = false;
  }

  return {
    isWatching: () => connected,
    watch(wakeUp) {
      listeners.add(wakeUp);
      if (!running) void keepOpen();
      return () => listeners.delete(wakeUp);
    },
  };
}

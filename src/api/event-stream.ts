import { createParser } from "eventsource-parser";
import type { Dispatcher } from "undici";
import * as v from "valibot";
import { sleep } from "../runtime/abort";
import type { Connection } from "./api";

const REOPEN_MS = 2000;
const LONGEST_REOPEN_MS = 60_000;
const MAX_FRAME_CHARACTERS = 2 ** 20;

const Frame = v.pipe(v.string(), v.parseJson(), v.object({ resourceType: v.string() }));

/** One stream for all waits, opened by the first. A frame is only a cue to look again, so losing one costs time alone. */
export function createEventStream(
  open: () => Promise<Dispatcher.ResponseData>,
  log: (line: string) => void,
): Pick<Connection, "watch" | "isWatching"> {
  const listeners = new Set<(resourceType?: string) => void>();
  let running = false;
  let connected = false;

  function cue(resourceType?: string): void {
    for (const listener of listeners) listener(resourceType);
  }

  async function listen(): Promise<void> {
    const { statusCode, headers, body } = await open();
    if (statusCode !== 200 || !String(headers["content-type"]).startsWith("text/event-stream")) {
      await body.dump();
      throw new Error(`HTTP ${statusCode}`);
    }
    connected = true;
    // Nothing is replayed, so whatever happened before now went unseen.
    cue();
    const parser = createParser({
      maxBufferSize: MAX_FRAME_CHARACTERS,
      onEvent({ event, data }) {
        const frame = v.safeParse(Frame, data);
        cue(event === "resource" && frame.success ? frame.output.resourceType : undefined);
      },
    });
    for await (const chunk of body) parser.feed(String(chunk));
  }

  async function keepOpen(): Promise<void> {
    running = true;
    for (let pause = REOPEN_MS; listeners.size > 0; pause = Math.min(pause * 2, LONGEST_REOPEN_MS)) {
      await listen().catch((error: Error) => log(`No event stream, so waits poll: ${error.message}`));
      if (connected) {
        connected = false;
        pause = REOPEN_MS;
        cue();
      }
      await sleep(pause);
    }
    running = false;
  }

  return {
    isWatching: () => connected,
    watch(onCue) {
      listeners.add(onCue);
      if (!running) void keepOpen();
      return () => listeners.delete(onCue);
    },
  };
}

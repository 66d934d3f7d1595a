// Tells a dead connection from a slow one.
import type { Duplex } from "node:stream";
import type { Client } from "ssh2";
import { sendKeepAlive } from "./ssh2-internals";

const INTERVAL_MS = 5_000;
/** Two minutes. */
const MAX_SILENT_INTERVALS = 24;
/** With this much on its way to the server, a request may wait long before it even arrives. */
const BACKLOG_BYTES = 32_768;

export interface KeepAlive {
  /** Grows whenever anything arrives. */
  received(): number;
  /** Whether the server has yet to confirm much of what was sent. */
  hasBacklog(): boolean;
  /** Resolves when the server has answered, or the connection has closed. */
  ping(): Promise<void>;
  stop(): void;
}

/**
 * Calls `onDead` when nothing at all has arrived for two minutes. ssh2's own keep-alive counts only the answers to its
 * requests, which on a slow link queue behind an upload. `isHeldUp` says that the carrying connection has such a queue.
 */
export function keepAlive(client: Client, socket: Duplex, isHeldUp: () => boolean, onDead: () => void): KeepAlive {
  let [received, sent, confirmed] = [0, 0, 0];
  socket.on("data", () => received++);
  // Only a TCP socket has `bytesWritten`, and this may be a channel or a pipe.
  const write = socket.write.bind(socket);
  socket.write = (chunk: Buffer) => {
    sent += chunk.length;
    return write(chunk);
  };

  const ping = () =>
    new Promise<void>((resolve) => {
      const sentBefore = sent;
      sendKeepAlive(client, () => {
        confirmed = sentBefore;
        resolve();
      });
    });

  let [receivedBefore, silentIntervals] = [0, 0];
  const timer = setInterval(() => {
    silentIntervals = received > receivedBefore || isHeldUp() ? 0 : silentIntervals + 1;
    receivedBefore = received;
    if (silentIntervals >= MAX_SILENT_INTERVALS) onDead();
    else ping().catch(onDead);
  }, INTERVAL_MS).unref();

  return {
    received: () => received,
    hasBacklog: () => sent - confirmed > BACKLOG_BYTES,
    ping,
    stop: () => clearInterval(timer),
  };
}

// Intervals run 40 times as fast here, so 560 kB/s plays 14 kB/s and three seconds play the two-minute limit.

import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { reach, targetOf } from "../support/sshd-host";
import { startLink } from "../support/sshd-link";
import { owned, server } from "../support/sshd-session";

const SPEED = 40;

test("keep-alives that queue behind an upload end no connection, and true silence does", async () => {
  const sshd = await server();
  const [direct, toBastion, dead] = await Promise.all([1, 2, 3].map(() => owned(startLink(sshd.port))));
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(() => void vi.useRealTimers());
  const bastion = targetOf(sshd, { port: toBastion.port });
  const [uploading, behindBastion, idleBeside, silent] = await Promise.all([
    reach(targetOf(sshd, { port: direct.port })),
    reach(targetOf(sshd, { bastion })),
    reach(targetOf(sshd, { bastion, id: "another connection" })),
    reach(targetOf(sshd, { port: dead.port })),
  ]);
  const channels = await Promise.all([uploading, behindBastion].map((host) => host.start("wc -c")));
  for (const link of [direct, toBastion]) link.bytesPerSecond = 14_000 * SPEED;
  dead.silent = true;

  let isDone = false;
  const counts = Promise.all(channels.map((channel) => text(channel.end(Buffer.alloc(2_400_000))))).finally(() => {
    isDone = true;
  });
  // In steps, so that a busy machine slows the clock together with the links.
  while (!isDone) {
    await sleep(1_000 / SPEED);
    vi.advanceTimersByTime(1_000);
  }
  expect((await counts).map(Number)).toEqual([2_400_000, 2_400_000]);
  expect(idleBeside.connection.alive).toBe(true);
  vi.advanceTimersByTime(130_000);
  expect(silent.connection.alive).toBe(false);
});

import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { createBodyReader } from "../../src/api/body-reader";

const MIB = Buffer.alloc(2 ** 20, "x");
const never = () => new AbortController().signal;

/** Bodies that come a MiB at a time, and the most MiB that their readers have held at once. */
function bodies() {
  const held = { now: 0, most: 0 };
  async function* body(size, stall = undefined) {
    let given = 0;
    try {
      while (given < size) {
        given++;
        held.most = Math.max(held.most, ++held.now);
        yield MIB;
      }
      await stall;
    } finally {
      held.now -= given;
    }
  }
  return { held, body };
}

test("50 endless bodies at once are all refused, and hold little more than two may", async () => {
  const [read, { held, body }] = [createBodyReader(), bodies()];
  const results = await Promise.all(Array.from({ length: 50 }, () => read(body(Infinity), never())));
  expect(results).toEqual(Array(50).fill(undefined));
  // Each may be one chunk past the point at which it waits.
  expect(held.most).toBeLessThanOrEqual(2 * 32 + 50);
});

test("large bodies that do not fit together are all read whole", async () => {
  const [read, { body }] = [createBodyReader(), bodies()];
  const texts = await Promise.all([32, 12, 12].map((size) => read(body(size), never())));
  expect(texts.map(({ length }) => length / 2 ** 20)).toEqual([32, 12, 12]);
});

test("a large body that stalls holds up no small one, and a wait behind it ends with its request", async () => {
  const [read, { held, body }] = [createBodyReader(), bodies()];
  read(body(32, new Promise(() => {})), never());
  await setImmediate();
  const stop = new AbortController();
  const waiting = read(body(5), stop.signal);
  expect(await read([Buffer.from("{}")], never())).toBe("{}");
  await setImmediate();
  expect(held.now).toBe(33);
  stop.abort(new Error("stopped"));
  await expect(waiting).rejects.toThrow("stopped");
  expect(held.now).toBe(32);
});

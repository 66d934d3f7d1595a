// The sender against servers that limit its rate, on virtual time.
import { expect, onTestFinished, test, vi } from "vitest";
import { createSender } from "../../src/api/sender";
import { sleep } from "../../src/runtime/abort";
import { startClock } from "../support/in-process/clock";
import { seededRandom } from "../support/in-process/random";
import { fixedWindow, slidingWindow, tokenBucket, tooManyRequests } from "../support/rate-limits";

function senderTo(makeLimit, { hints = true, latency = 0 } = {}) {
  const clock = startClock();
  const random = vi.spyOn(Math, "random").mockImplementation(seededRandom(1).next);
  onTestFinished(() => {
    clock.stop();
    random.mockRestore();
  });
  const limit = makeLimit();
  const seen = [];
  async function exchange({ url }) {
    await sleep((latency / 2) * (0.8 + 0.4 * Math.random()));
    const wait = limit();
    seen.push({ path: url.pathname, time: Date.now(), refused: wait > 0 });
    await sleep(latency / 2);
    return wait > 0 ? tooManyRequests(hints ? wait : undefined) : { status: 200, headers: {}, body: "{}" };
  }
  const credential = { authorize: async () => ({ headers: {} }), secrets: () => [] };
  const sender = createSender({ exchange }, { endpoint: new URL("http://127.0.0.1:1/api"), credential }, () => {});
  const send = (path, signal = new AbortController().signal) =>
    sender.send({ method: "POST", path }, { signal, secrets: [] });

  /** Gives the seconds that the requests take. */
  async function sendAll(count, parallelism) {
    const started = Date.now();
    let next = 0;
    const worker = async () => {
      while (next < count) await send(`/v1/${next++}`);
    };
    await clock.during(Promise.all(Array.from({ length: parallelism }, worker)));
    return (Date.now() - started) / 1000;
  }
  return { clock, sender, send, sendAll, seen, refusals: () => seen.filter(({ refused }) => refused).length };
}

const TEN_A_SECOND = { fixedWindow, slidingWindow, tokenBucket };
const SERVERS = [{}, { hints: false, latency: 100 }];

test.each(Object.keys(TEN_A_SECOND).flatMap((name) => SERVERS.map((server) => [name, server])))(
  "a limit by %s is used nearly in full, and is seldom met after the first time: %j",
  async (name, server) => {
    const { sendAll, refusals } = senderTo(() => TEN_A_SECOND[name](10), server);
    expect(await sendAll(200, 50)).toBeLessThan(1.1 * 20);
    // The first 50 go out together, before anything is known.
    expect(refusals()).toBeLessThan(40 + 25);
  },
);

test.each([
  ["300 a minute", () => fixedWindow(300, 60_000), 700, 125],
  ["10 a minute", () => fixedWindow(10, 60_000), 80, 440],
  ["one a second", () => tokenBucket(1), 60, 75],
  ["10 a second after a burst of 100", () => tokenBucket(10, 100), 300, 24],
])("under a limit of %s, no request runs out of retries", async (_, limit, count, mostSeconds) => {
  const { sendAll } = senderTo(limit, { latency: 20 });
  expect(await sendAll(count, 50)).toBeLessThan(mostSeconds);
});

test.each([0, 3, 200])("one 429 after %i requests costs its pause and little more", async (before) => {
  let count = 0;
  const { sendAll } = senderTo(() => () => (count++ === before ? 1 : 0), { latency: 100 });
  expect(await sendAll(500, 10)).toBeLessThan(5 + 1 + 1.5);
});

test("the pace recovers once the limit is lifted", async () => {
  let isLimited = true;
  const limit = slidingWindow(10);
  const { sendAll } = senderTo(() => () => (isLimited ? limit() : 0), { latency: 20 });
  await sendAll(200, 50);
  isLimited = false;
  expect(await sendAll(1000, 50)).toBeLessThan(20);
});

test("nothing is sent during the pause, which counts as held time, and Ctrl-C ends the wait for a turn", async () => {
  let count = 0;
  const { clock, sender, send, seen } = senderTo(() => () => (count++ === 0 ? 30 : 0));
  const stop = new AbortController();
  const first = send("/v1/first");
  await clock.sleep(1000);
  const [stopped, last] = [send("/v1/stopped", stop.signal), send("/v1/last")];
  await clock.sleep(1000);
  stop.abort();
  await expect(stopped).rejects.toMatchObject({ facts: { outcomeUnknown: false } });
  await clock.during(Promise.all([first, last]));
  expect(seen.map(({ path }) => path)).toEqual(["/api/v1/first", "/api/v1/first", "/api/v1/last"]);
  expect(seen[1].time - seen[0].time).toBeGreaterThanOrEqual(30_000);
  expect(sender.rateLimitedMs() / 30_000).toBeCloseTo(1);
});

test("a request that is always refused gives up, after pauses that grow", async () => {
  const { clock, send, seen } = senderTo(() => () => 1);
  await expect(clock.during(send("/v1/it"))).rejects.toThrow("Gave up after 9 tries");
  expect(seen.at(-1).time - seen[0].time).toBeGreaterThan(60_000);
});

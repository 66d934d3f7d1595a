// Whatever a host answers, we give a sound result or a plain error.
import { Duplex, PassThrough } from "node:stream";
import { deflateRawSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { capture } from "../../src/ssh/commands/execute";
import { readFields } from "../../src/ssh/commands/fields";
import { commandsLeft } from "../../src/ssh/commands/reboot-progress";
import { run } from "../../src/ssh/commands/run";
import { inlineScript } from "../../src/ssh/commands/script";
import { download } from "../../src/ssh/files/download";
import { findDrift } from "../../src/ssh/files/drift";
import { keyOf } from "../../src/ssh/files/entry";
import { ownershipOf } from "../../src/ssh/files/ownership";
import { packEntries } from "../../src/ssh/files/packed-entries";
import { remove } from "../../src/ssh/files/remove";
import { bytesSource } from "../../src/ssh/files/source";
import { sync } from "../../src/ssh/files/sync";

/** A host whose shell gives this output and this trailer to every program. */
function hostSaying(output: Iterable<Buffer>, trailer = "0 ") {
  const start = async () => {
    let hasAnswered = false;
    const channel = new Duplex({
      read() {},
      write(chunk, _, done) {
        const id = /\\001([0-9a-f]{24})/.exec(String(chunk))?.[1];
        if (id && !hasAnswered) setImmediate(answer, `\x01${id}`);
        hasAnswered ||= id !== undefined;
        done();
      },
    });
    const stderr = new PassThrough();
    function answer(mark: string) {
      for (const piece of [mark, ...output, mark, trailer, mark]) channel.emit("data", Buffer.from(piece));
      stderr.write(mark.repeat(3));
    }
    return Object.assign(channel, { stderr, eof() {}, close() {} });
  };
  const options = { signal: new AbortController().signal, timeoutMs: 1_000 };
  return { address: "host", connection: { takeIdle() {} }, options, start };
}

const ENTRIES = [
  { path: "/a", kind: "parent", mode: 0, created: true, leadsTo: "." },
  { path: "/a/f", kind: "file", mode: 0o644, created: true, digest: "ab" },
];
const RECORD = `record.${keyOf("/a/f")}.file.other.7`;
const record = (entries: string) => `N${RECORD}\0J\n${RECORD} ${JSON.stringify({ entries })}\n\0`;
const LISTED = (type: string) => `R.\0S${type}rw-r--r--+ 1 0 0 3 Jan 1 00:00 x\n\0O\0`;
const HASH = `H${"c".repeat(64)} */a/f\n\0`;
const OURS = record(packEntries(ENTRIES));
const holder = { id: "me" };

/** For each reader, a true answer, what to call, and what must hold of a result. */
const READERS = {
  drift: [`Kf\0M\0/a/f\0O\0${HASH}${OURS}`, (host) => findDrift(host, ENTRIES, { sudo: false }, holder)],
  write: [
    `W0 0 4\n/tmp\n\0Tx\n\0P/b\n\0KD\0${LISTED("d")}Kf\0${LISTED("-")}${HASH}${OURS}B/a/f\0C/c\0G/store\0`,
    async (host) => {
      const source = bytesSource(Buffer.from("x"), 0o644);
      const options = { source, destination: "/a/f", previous: [], sudo: false, holder, onBackup() {} };
      const { entries, record } = await sync(host, options);
      expect(record ?? "none").toMatch(/^(none|record(\.\w+){3}\.\d+)$/);
      for (const { mode } of entries) expect(Number.isInteger(mode)).toBe(true);
    },
  ],
  removal: [`Kd\0O\0Kf\0M\0O\0${OURS}`, (host) => remove(host, ENTRIES, { sudo: false, holder, onBackup() {} })],
  download: [
    "3:644:0:root:0:root\nabc",
    async (host) =>
      expect(await download(host, "/f", false, 0)).toMatchObject({ mode: expect.toSatisfy(Number.isInteger) }),
  ],
  commands: ["ww.output", (host) => run(host, inlineScript(["a"]), { sudo: false, environment: {} })],
  reboot: [
    "1: 1 2 3\n",
    async (host) =>
      expect([0, 1, 2]).toEqual(expect.arrayContaining(await commandsLeft(host, "x", false, ["a", "b", "c"]))),
  ],
};

const damage = fc.record({
  at: fc.nat(),
  length: fc.constantFrom(0, 0, 1, 3, 40),
  text: fc.oneof(
    fc.string({ unit: "binary-ascii", maxLength: 4 }),
    fc.constantFrom("\0", "\n", "\0K", "\0W", "\0S", "\0T", "\0H", "é", "9".repeat(30), ".."),
  ),
});
const damaged = (text: string, edits) =>
  edits.reduce(
    (sum, { at, length, text }) =>
      sum.slice(0, at % (sum.length + 1)) + text + sum.slice((at % (sum.length + 1)) + length),
    text,
  );

test.each(Object.entries(READERS))("%s", async (_, [answer, read]) => {
  await read(hostSaying([Buffer.from(answer)]));
  const edits = (most: number) => fc.array(damage, { maxLength: most });
  await fc.assert(
    fc.asyncProperty(
      edits(4),
      fc.oneof(fc.constant([]), fc.constant([]), edits(1)),
      fc.nat(300),
      async (inOutput, inTrailer, cut) => {
        const bytes = Buffer.from(damaged(answer, inOutput));
        const error = await read(
          hostSaying([bytes.subarray(0, cut), bytes.subarray(cut)], damaged("0 ", inTrailer)),
        ).then(
          () => undefined,
          (thrown) => thrown,
        );
        if (!error) return;
        expect(error.name, error.stack).toBe("Error");
        expect(error.message).toMatch(/^(?!.*(NaN|undefined)).{10,}/s);
      },
    ),
    { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 150) },
  );
});

test("an answer without end is not kept", async () => {
  const flood = Array(40).fill(Buffer.alloc(2 ** 20, "x"));
  await expect(capture(hostSaying(flood), [])).rejects.toThrow("over the limit of 16 MiB");
  await expect(download(hostSaying([Buffer.from("1:644:0:a:0:b\n"), ...flood]), "/f", false, 0)).rejects.toThrow(
    "over the limit",
  );
  await expect(capture(hostSaying([], "x".repeat(2 ** 20)), [])).rejects.toThrow("did not say how its work ended");
  const fields = readFields(() => {}, 2 ** 21);
  flood.forEach(fields.push);
  expect(fields.checkSize).toThrow("over the limit of 2 MiB");
});

test("a record that is damaged, or names what is no path or no staging directory, lists nothing", () => {
  const packed = (path: string) => packEntries([{ path, kind: "file", mode: 0 }]);
  const bodies = [
    ...["", "{", "null", '{"entries":"AAAA"}'],
    ...["relative", "/a\0", "/a".repeat(50_000)].map((path) => JSON.stringify({ entries: packed(path) })),
    JSON.stringify({ entries: packed("/a/f"), stage: ".." }),
    JSON.stringify({ entries: deflateRawSync("[]").toString("base64") }),
  ];
  for (const body of bodies) {
    const { entries, staleStages, unfinished } = ownershipOf(holder, [], new Map([["record.a.b.me.1", body]]));
    expect([entries.size, staleStages, unfinished]).toEqual([0, [], true]);
  }
});

// Every type through random faults, in process. `make soak` runs the long form, and FAULTS=N sets its length.
import { expect, test } from "vitest";
import { emptyTally, runEpisode } from "./episode";
import { ONLY } from "./model";

const SEED = Number(process.env.SEED ?? 1);
/** The long form runs as two halves side by side, which take turns at the seeds. */
const [HALF, PARTS] = process.env.HALF ? [Number(process.env.HALF) - 1, 2] : [0, 1];
const FAULTS = Number(process.env.FAULTS ?? (process.env.SOAK ? 100_000 : 1000)) / PARTS;
/** Several times what the long form takes on an idle core. The run stops by itself there, and fails. */
const LIMIT_MS = 3_600_000;
/** From one episode's seed to the next. Runs that start from small seeds then share no episode. */
const STEP = 1009;

test("no object is lost, doubled or taken from another owner", { timeout: LIMIT_MS * 2 }, async () => {
  const tally = emptyTally();
  // Date and performance tell virtual time.
  const started = process.uptime();
  const seconds = () => Math.round(process.uptime() - started);
  for (let seed = SEED + HALF * STEP; tally.faults < FAULTS; seed += PARTS * STEP) {
    await runEpisode(seed, tally).catch((error) => {
      const repeat = `${ONLY ? `ONLY=${ONLY} ` : ""}SEED=${seed} FAULTS=1 npx vitest run test/soak`;
      error.message = `After ${tally.faults} faults and ${seconds()} s. To repeat it: ${repeat}\n${error.message}`;
      throw error;
    });
    expect(seconds() * 1000, JSON.stringify(tally)).toBeLessThan(LIMIT_MS);
  }
  if (process.env.SOAK) console.log(`seed ${SEED}, ${seconds()} s:`, JSON.stringify(tally));
  // A run of this length meets every kind of trouble.
  if (FAULTS >= 1000 && !ONLY) expect(Object.keys(tally).filter((name) => tally[name] === 0)).toEqual([]);
});

test("a seed gives the same run every time", async () => {
  const tallies = [emptyTally(), emptyTally()];
  for (const tally of tallies) for (const seed of [1, 2, 3]) await runEpisode(seed, tally);
  expect(tallies[0]).toEqual(tallies[1]);
});

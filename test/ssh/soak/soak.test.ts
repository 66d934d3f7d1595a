// Files and commands through random faults, against real sshd. `make soak-ssh` runs the long form.
import { expect, test } from "vitest";
import { runEpisode } from "./episode";
import { FAULT_KINDS } from "./faults";
import { startHost } from "./host";

process.umask(0o022);

const IS_LONG = Boolean(process.env.SOAK);
const SEED = Number(process.env.SEED ?? 1);
const FAULTS = Number(process.env.FAULTS ?? (IS_LONG ? 1700 : 1));
const ROUNDS = IS_LONG ? 15 : 4;
/** Which of the hosts that run side by side have only SFTP. */
const SFTP_ONLY = IS_LONG ? [false, true, false, false, true] : [false, true];
/** From one episode's seed to the next. Runs that start from small seeds then share no episode. */
const STEP = 1009;

test("the five rules hold on the host, whatever goes wrong", { timeout: 7_200_000 }, async () => {
  const tally = {};
  const total = () => Object.values(tally).reduce((sum, count) => sum + count, 0);
  const started = Date.now();
  const failures = [];
  let episodes = 0;
  async function work(sftpOnly, lane) {
    const host = await startHost(sftpOnly);
    try {
      for (let turn = 0; turn === 0 || (total() < FAULTS && failures.length === 0); turn++) {
        await runEpisode(host, SEED + (turn * SFTP_ONLY.length + lane) * STEP, ROUNDS, tally);
        episodes++;
      }
    } catch (error) {
      failures.push(error.stack);
    } finally {
      await host.stop();
    }
  }
  await Promise.all(SFTP_ONLY.map(work));
  const seconds = Math.round((Date.now() - started) / 1000);
  if (IS_LONG)
    console.log(`seed ${SEED}: ${total()} faults in ${episodes} episodes and ${seconds} s`, JSON.stringify(tally));
  if (failures.length > 0) throw new Error(failures.join("\n\n"));
  expect(total()).toBeGreaterThanOrEqual(FAULTS);
  // A run of this length meets every kind of trouble.
  if (FAULTS >= 1000) expect(FAULT_KINDS.filter((kind) => !tally[kind])).toEqual([]);
});

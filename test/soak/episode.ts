// One episode: a new mock, a few types, and some rounds. Its seed decides all of it.
import { expect } from "vitest";
import { labelOf, takeCensus } from "../suite/census";
import { inProcess } from "../support/in-process";
import { seededRandom } from "../support/in-process/random";
import { createModel, drawCases, drawSettings } from "./model";
import { playRound } from "./round";

const ROUNDS = 8;

export const emptyTally = () => ({
  rounds: 0,
  requests: 0,
  faults: 0,
  onWrites: 0,
  failedRuns: 0,
  interrupts: 0,
  kills: 0,
  lookAlikes: 0,
  namedStrays: 0,
  otherTenants: 0,
  keysTaken: 0,
  createdFirst: 0,
});

async function setUp(seed, tally) {
  const random = seededRandom(seed);
  const drawn = await drawCases(random);
  const settings = drawSettings(random);
  const world = await inProcess({ ...settings, seed });
  if (drawn.some(({ typeCase }) => typeCase.signedIn)) await world.signIn();
  const subjects = [];
  for (const { typeCase, seen } of drawn) {
    const slowWrites = [seen.create, seen.update, seen.delete].flatMap((step) => step.slowWrites);
    subjects.push({ typeCase, seen, slowWrites, ...(await typeCase.setUp(world.mock, world)) });
  }
  const census = await takeCensus(
    world,
    subjects.map(({ typeCase }) => typeCase),
  );
  const story = [`settings: ${JSON.stringify(settings)}`];
  async function someoneElse(create) {
    const theirs = await census.someoneElse(create);
    if (!theirs) return;
    tally.lookAlikes++;
    story.push(`${timeOf(Date.now())} someone else makes ${labelOf(theirs)} from ${JSON.stringify(create.body)}`);
  }
  const model = createModel(random, subjects);
  return { ...world, random, subjects, census, model, story, tally, someoneElse, createsSeen: [], undoings: [] };
}

const timeOf = (time) => new Date(time).toISOString().slice(11, 23);
const describeRequest = ({ time, method, path, status, faults = "" }) =>
  `${timeOf(time)} ${method} ${path.replace(/^.*\/tenants\/[^/]+/, "")} ${status ?? "-"} ${faults}`;

/** Adds to `tally`. An error tells the story of the round that failed, with its requests. */
export async function runEpisode(seed, tally) {
  const episode = await setUp(seed, tally);
  const { tf, mock, census, story } = episode;
  try {
    for (let count = 0; count < ROUNDS; count++) {
      story.length = 1;
      await mock.forgetRequests();
      await playRound(episode);
      tally.rounds++;
    }
    await tf.destroy();
    expect(await census.strays(), "Left by the destroy").toEqual([]);
  } catch (error) {
    const requests = (await mock.requests()).filter(({ path }) => !path.endsWith("/events"));
    error.message = [error.message, "", ...story, "", ...requests.map(describeRequest)].join("\n");
    throw error;
  }
}

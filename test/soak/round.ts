// One round: edits, one or two commands that meet faults, and the proof that all can be put right.
import { expect } from "vitest";
import { isNamed } from "../suite/census";
import { applyAsAdvised, calmDown, expectNoCrash, expectNoneLost, refreshAsAdvised } from "../suite/recovery";
import { makeMischief } from "./mischief";
import { tell } from "./story";
import { loseAKey, useAnotherTenant } from "./strangers";

const NO_LAG = { readLag: 0, listLag: 0 };
const WAYS = ["apply", "apply", "apply", "no refresh", "saved plan", "saved plan", "destroy"];

/** Changes or deletes one of our objects from outside. `mayGo` collects the addresses whose objects may vanish. */
async function meddle({ tf, mock, random, model, story, undoings }, mayGo, spared = []) {
  const { address, subject } = random.pick(model.resources);
  const { typeCase, drift, replacingDrift } = subject;
  const state = tf.attributes(address);
  if (!state || !(await typeCase.find(mock, state))) return;
  const erases = typeCase.erase && !typeCase.outlivesDestroy && !spared.includes(address) && random.chance(0.4);
  story.push(`${address} is ${erases ? "deleted" : "changed"} outside`);
  if (erases) mayGo.add(address);
  // The mock may refuse a change that no longer fits the object.
  const change = async () => (erases ? typeCase.erase(mock, state) : (drift ?? replacingDrift)(state));
  await change().catch(() => {});
  // An attachment that was moved outside is no longer ours to remove, and may be in the way of the next one.
  if (erases || typeCase.kind || !typeCase.erase || typeCase.outlivesDestroy) return;
  undoings.push(async () => typeCase.erase(mock, state));
}

async function expectInPlace({ tf, mock }, resources) {
  for (const { address, subject } of resources) {
    if (!(await subject.typeCase.find(mock, tf.attributes(address)))) expect.fail(`${address} holds no object.`);
  }
}

async function faultyRun(episode, mayGo, stop) {
  const { tf, random, model, story, tally } = episode;
  const way = random.pick(WAYS);
  const replace = model.resources.filter(() => random.chance(0.25)).map(({ address }) => address);
  // An object that goes by its name may be gone unnoticed. The new one would then be the old one too, which no
  // provider can know, so create_before_destroy is kept apart from such deletions.
  const isUnique = ({ subject }) => !subject.seen.allowsTwins;
  const mayCreateFirst = (each) => !(isUnique(each) && mayGo.has(each.address));
  const createsFirst = model.resources.filter(
    (each) => mayCreateFirst(each) && random.chance(replace.includes(each.address) ? 0.5 : 0.2),
  );
  const spared = createsFirst.filter(isUnique).map(({ address }) => address);
  const options = { replace, refresh: way !== "no refresh" };
  tf.configure(model.configuration(createsFirst));
  const saved = way === "saved plan" ? await tf.run("plan", options) : undefined;
  if (saved && random.chance(0.5)) await meddle(episode, mayGo, spared);

  const end = makeMischief(episode, stop);
  const result = await tf
    .run(way === "destroy" ? "destroy" : "apply", saved?.ok ? { plan: saved } : options)
    .finally(end);
  tell(story, `${way}, with create_before_destroy on [${createsFirst.map(({ address }) => address)}]`, result);
  expectNoCrash(result);
  const replacedFirst = createsFirst.filter(({ address }) => result.actions[address] === "replace");
  tally.createdFirst += replacedFirst.length;
  if (result.ok) await expectInPlace(episode, replacedFirst);
  for (const [address, action] of Object.entries(result.actions)) if (/delete|replace/.test(action)) mayGo.add(address);
  tally.failedRuns += result.ok ? 0 : 1;
  tally.interrupts += result.interrupted ? 1 : 0;
  tally.kills += result.killed ? 1 : 0;
  return { killed: result.killed, text: `${saved?.text ?? ""}\n${result.text}\n`, replace };
}

/** Gives the text of all diagnostics, and the last command. Only that one may be killed. */
async function faultyRuns(episode, mayGo) {
  const { mock, random, story, tally, sleep } = episode;
  const lag = random.chance(0.25) ? { readLag: random.pick([0, 300, 1500]), listLag: random.pick([0, 3000]) } : NO_LAG;
  await mock.set(lag);
  story.push(`lag: ${JSON.stringify(lag)}`);
  let said = "";
  if (random.chance(0.35)) {
    said = (await faultyRun(episode, mayGo, random.chance(0.3) && "interrupt")).text;
    await mock.heal();
    await sleep(random.pick([1000, 10_000, 600_000]));
    if (random.chance(0.3)) await useAnotherTenant(episode, ["destroy", "refresh"]);
  }
  const last = await faultyRun(episode, mayGo, random.pick([undefined, undefined, "interrupt", "kill"]));

  const requests = await mock.requests();
  const faulted = requests.filter(({ faults }) => faults);
  tally.requests += requests.length;
  tally.faults += faulted.length;
  tally.onWrites += faulted.filter(({ method }) => method !== "GET").length;
  await calmDown(episode);
  await mock.set(NO_LAG);
  return { said: said + last.text, last };
}

async function expectAccountedFor({ tf, census, story, tally }, { said, last }) {
  let text = said + (await refreshAsAdvised(tf));
  const strays = await census.strays();
  await census.clearForeign();
  if (last.killed && strays.some(({ object }) => !isNamed(object, text))) {
    // Nothing can be saved in a kill. The same command, run again, must name what was left.
    const again = await tf.run("apply", { replace: last.replace });
    tell(story, "the killed command again", again);
    text += again.text;
  }
  tally.namedStrays += strays.length;
  await expectNoneLost(census, text);
}

async function expectConvergence(episode) {
  const { tf, model, census, undoings } = episode;
  // A deposed object is deleted last, so one that leaves no room for a second blocks its resource until both go.
  const isBlocked = ({ address, subject }) =>
    !subject.seen.allowsTwins && Object.keys(tf.instances()).some((key) => key.startsWith(`${address} `));
  const without = Object.fromEntries(model.resources.filter(isBlocked).map(({ address }) => [address, undefined]));
  for (const undo of undoings.splice(0)) await undo();
  if (Object.keys(without).length > 0) await applyAsAdvised(tf.configure({ ...model.configuration(), ...without }));

  tf.configure(model.configuration());
  await applyAsAdvised(tf);
  await tf.expectEmptyPlan();
  expect(await census.strays(), "Doubled by an apply that met no fault").toEqual([]);
  await expectInPlace(
    episode,
    model.resources.filter(({ exists }) => exists),
  );
}

export async function playRound(episode) {
  const { tf, mock, random, model, sleep, createsSeen } = episode;
  if (random.chance(0.15)) await useAnotherTenant(episode, ["apply", "apply", "destroy", "refresh"]);
  if (random.chance(0.5) && (await loseAKey(episode))) await expectConvergence(episode);
  const tracked = model.resources.map((resource) => ({ ...resource, state: tf.attributes(resource.address) }));
  const mayGo = new Set();
  model.edit();
  if (random.chance(0.3)) await meddle(episode, mayGo);
  // An exact twin can only be told from ours by being older.
  if (createsSeen.length > 0 && random.chance(0.3)) await episode.someoneElse(random.pick(createsSeen));
  await sleep(random.pick([10_000, 600_000]));

  const outcome = await faultyRuns(episode, mayGo);
  for (const { address, subject, state } of tracked) {
    if (!state || mayGo.has(address) || !subject.seen.makesObject) continue;
    if (!(await subject.typeCase.find(mock, state))) expect.fail(`Destroyed: ${address} is gone, and no plan said so.`);
  }
  await expectAccountedFor(episode, outcome);
  await expectConvergence(episode);
}

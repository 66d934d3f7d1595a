// No wrong value may pass the plan of a replacement, delete the old object, and then fail to make the new one.
import { expect, test } from "vitest";
import { equal, mapValues } from "../support/in-process/values";
import { CASES } from "./cases";
import { expectNoCrash } from "./recovery";
import { expectOnlyListed, NOT_SEEN_TO_GO, UNCHECKABLE } from "./safety-lists";
import { withOldObject } from "./safety-old-object";
import { argumentsOf, isSet, typeAt, valueAt, withValue } from "./safety-samples";
import { NEVER_VALID } from "./safety-variants";
import {
  CRUDER_THAN_A_WRONG_LETTER,
  MISTAKES,
  NO_MISTAKE_IN_TAGS,
  placesIn,
  WRONG_LETTER,
} from "./safety-wrong-values";
import { forEveryTypeInCi } from "./subject";

/** Tries wrong values on one type, and collects the `losses` by argument. */
async function trialOf(typeCase) {
  let world = await withOldObject(typeCase);
  const losses = {};
  const wantedWith = (index, mistake, places) =>
    places.reduce(
      (wanted, { path, kind, reach }) => withValue(wanted, path, reach(mistake[kind])(valueAt(wanted, path))),
      world.sample(index),
    );

  /** A plan changes nothing, so only an apply uses a world up. */
  async function attempt(index, mistake, places, { applies = true } = {}) {
    const plan = await world.plan(wantedWith(index, mistake, places));
    expectNoCrash(plan);
    if (!plan.ok || !applies) return { plan };
    const outcome = await world.apply(plan);
    world = await withOldObject(typeCase);
    return { plan, ...outcome };
  }

  async function tryAlone(index, mistake, place) {
    const { plan, ok, loss } = await attempt(index, mistake, [place]);
    if (ok) place.spared.push(...(mistake.covers ?? []));
    if (!loss) return;
    losses[place.path] = `${losses[place.path] ?? ""}\n  ${mistake.name} ${place.part}: ${loss}`;
    if (!place.isListed) return;
    place.spared.push(...MISTAKES.map(({ name }) => name));
    const isForcedByAnEdit = plan.changes[typeCase.address].replacedBy.length > 0;
    const { warning = `\\b${place.path}\\b.*has no catalogue` } = UNCHECKABLE[`${typeCase.name}.${place.path}`];
    if (isForcedByAnEdit) expect.soft(plan.text, place.path).toMatch(new RegExp(warning));
  }

  /** An apply is slow, so all the places in which a mistake passes the plan share one. If that fails, each gets its own. */
  async function tryEverywhere(index, mistake, places) {
    const passing = [];
    for (const place of places.filter(({ kind, spared }) => mistake[kind] && !spared.includes(mistake.name))) {
      if (equal(wantedWith(index, mistake, [place]), world.sample(index))) continue;
      if (place.isListed) await tryAlone(index, mistake, place);
      else if ((await attempt(index, mistake, [place], { applies: false })).plan.ok) passing.push(place);
    }
    const overlaps = passing.some((one) => passing.some(({ path }) => path.startsWith(`${one.path}.`)));
    const allPass = passing.length > 1 && !overlaps && (await attempt(index, mistake, passing)).ok;
    for (const place of passing) {
      if (allPass) place.spared.push(...(mistake.covers ?? []));
      else await tryAlone(index, mistake, place);
    }
  }

  async function tryAll(index, places) {
    for (const place of places.filter(({ kind, spared }) => kind === "string" && spared.length === 0)) {
      const { plan } = await attempt(index, WRONG_LETTER, [place], { applies: false });
      if (!plan.ok) place.spared.push(WRONG_LETTER.name, ...CRUDER_THAN_A_WRONG_LETTER);
    }
    for (const mistake of MISTAKES) await tryEverywhere(index, mistake, places);
  }

  return { world: () => world, tryAll, losses };
}

forEveryTypeInCi("a wrong value in a replacement costs no object", async (typeCase) => {
  const { world, tryAll, losses } = await trialOf(typeCase);
  let untried = argumentsOf(typeCase.schema);
  for (const index of world().samples.keys()) {
    const sample = world().sample(index);
    expect((await world().plan(sample)).errors.join(), "A sample that fails by itself hides every mistake").toBe("");
    const paths = untried.filter((path) => isSet(valueAt(sample, path)));
    untried = untried.filter((path) => !paths.includes(path));
    const places = paths.flatMap((path) => {
      const isListed = `${typeCase.name}.${path}` in UNCHECKABLE;
      return placesIn(typeAt(typeCase.schema, path)).map((place) => ({
        ...place,
        path,
        isListed,
        spared: /\btags$/.test(path) ? [...NO_MISTAKE_IN_TAGS] : [],
      }));
    });
    await tryAll(index, places);
  }
  const neverValid = NEVER_VALID.filter((name) => name.startsWith(`${typeCase.name}.`));
  expect(
    untried.map((path) => `${typeCase.name}.${path}`),
    "These need a variant",
  ).toEqual(neverValid);
  expectOnlyListed(UNCHECKABLE, typeCase, losses);
});

const camelCase = (name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());

/** Puts one of the mock's objects into state with no block for it, as one that our object used to refer to. */
async function doom({ tf }, object, wanted) {
  const own = tf.instances();
  // Several types may share the mock's kind, and only one of them reads this object.
  for (const { type, schema } of Object.values(CASES).filter(({ kind }) => kind === object.kind)) {
    const address = `${type}.doomed`;
    const attributes = mapValues(
      tf.schemas.identity[type].attributes,
      (_, name) => object[camelCase(name)] ?? wanted[name],
    );
    tf.setState({
      [address]: {
        schema_version: schema.version,
        attributes: {
          ...mapValues(schema.attributes, (_, name) => (name === "flavor_id" ? object.flavorId : null)),
          ...attributes,
        },
      },
    });
    const { ok } = await tf.configure({}).run("apply", { refreshOnly: true });
    if (!ok || !tf.attributes(address)) continue;
    return tf.setState({ ...mapValues(own, (stored) => ({ ...stored, dependencies: [address] })), ...tf.instances() });
  }
  expect.fail(`No type reads ${JSON.stringify(object)}.`);
}

forEveryTypeInCi("a replacement names an object that the same plan deletes", async (typeCase) => {
  const first = await withOldObject(typeCase);
  // What goes by a name may be made again by the same apply, so only an ID is sure to lead nowhere.
  const objectAt = async ({ mock, sample }, index, path) => {
    const [id] = [valueAt(sample(index), path)].flat();
    return id && (await mock.everything()).find((object) => object.id === id && object.name !== id);
  };
  const references = new Map();
  for (const path of argumentsOf(typeCase.schema)) {
    for (const index of first.samples.keys()) {
      if (!references.has(path) && (await objectAt(first, index, path))) references.set(path, index);
    }
  }

  const losses = {};
  let world = first;
  for (const [path, index] of references) {
    const before = world.tf.instances();
    await doom(world, await objectAt(world, index, path), world.sample(index));
    const plan = await world.plan(world.sample(index));
    if (!plan.ok) {
      expect(plan.text, path).toMatch(/plan deletes|gives it up for good/);
      world.tf.setState(before);
      continue;
    }
    const { loss } = await world.apply(plan);
    if (loss) losses[path] = loss;
    world = await withOldObject(typeCase);
  }
  expectOnlyListed(NOT_SEEN_TO_GO, typeCase, losses);
});

const postgresCopy = (restore_from) => ({ version: "16", restore_from });

test.each([
  [
    "volume",
    "its own snapshot",
    async (mock, id) => ({ snapshot_id: (await mock.seed("snapshots", { volumeId: id })).id }),
  ],
  [
    "postgres_instance",
    "its own backup",
    async (mock, id) =>
      postgresCopy({ source_instance_id: id, backup_id: (await mock.seed("databaseBackups", { instanceId: id })).id }),
  ],
])("a %s is not replaced by a copy of %s", async (name, _, changes) => {
  const { mock, state, sample, plan } = await withOldObject(CASES[name]);
  const planned = await plan({ ...sample(0), ...(await changes(mock, state().id)) });
  expect(planned.errors.join()).toMatch(/plan deletes|its own|this volume|itself/);
});

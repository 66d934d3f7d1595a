// Two ways in which state comes to stand for what is not ours: another tenant's key, and a key that is taken again.
import { expect } from "vitest";
import { calmDown, expectNoCrash, refreshAsAdvised } from "../suite/recovery";
import { mapValues } from "../support/in-process/values";
import { makeMischief } from "./mischief";
import { tell } from "./story";

/** The API shows neither an ID nor a time of creation for these, so nothing tells a second object from the first. */
const LOOK_THE_SAME = [
  "appgw_health_check",
  "bucket_cors_configuration",
  "bucket_lifecycle_configuration",
  "container_registry_cache",
  "container_registry_retention",
  "tenant_default_tags",
  "vpc_route",
];

const someOf = (random, resources) => resources.filter(() => random.chance(0.5));
/** Loading state fills in a `tags_all` that an unfinished create left null. */
const attributesIn = (tf) => mapValues(tf.instances(), ({ attributes }) => ({ ...attributes, tags_all: null }));

/**
 * Runs one command with the key of another tenant. `commands` has no "apply" while something is still to be created,
 * since nothing in state says in which tenant that belongs.
 */
export async function useAnotherTenant(episode, commands) {
  const { tf, mock, random, model, story, tally } = episode;
  const before = attributesIn(tf);
  if (Object.keys(before).length === 0) return;
  const { provider, ...blocks } = model.configuration(someOf(random, model.resources));
  const retagged = random.chance(0.5) && { default_tags: { tags: { everywhere: "elsewhere" } } };
  tf.configure({ ...blocks, provider: { ...provider, ...retagged, api_key: (await mock.otherTenant()).apiKey } });
  const command = random.pick(commands);
  const replace = someOf(random, model.resources).map(({ address }) => address);
  const options = command === "refresh" ? { refreshOnly: true } : { refresh: random.chance(0.5), replace };

  const written = (await mock.writes()).length;
  const result = await tf.run(command === "refresh" ? "apply" : command, options);
  tf.configure(model.configuration());
  tell(story, `${command} with another tenant's key, ${JSON.stringify(options)}`, result);
  tally.otherTenants++;
  expectNoCrash(result);
  // A tag color is its organization's, which the path names. It is for the platform to refuse a key of another.
  const writes = (await mock.writes()).slice(written).filter((write) => !write.includes("/organizations/"));
  expect(writes, "Written with another tenant's key").toEqual([]);
  expect(attributesIn(tf), "State was changed by another tenant's key").toEqual(before);
}

const mockKey = ({ key = (state) => state.id ?? state.name }, state) => String(key(state));

/** Someone else deletes one of our objects and makes another under its key. Gives theirs, if the type goes by one. */
async function remake({ tf, mock }, typeCase, state) {
  // Nobody can ask for an ID. A node pool has one, but its name can be taken again.
  const goesByKey = !tf.schemas.identity[typeCase.type]?.attributes.id || typeCase.name === "kubernetes_node_pool";
  if (!goesByKey || !typeCase.kind || typeCase.outlivesDestroy || LOOK_THE_SAME.includes(typeCase.name))
    return undefined;
  return mock.remake(typeCase.kind, mockKey(typeCase, state));
}

/** Whatever we then do to that resource, their object stays as it is, and out of state. Gives whether one was made. */
export async function loseAKey(episode) {
  const { tf, mock, random, model, census, story, tally, sleep } = episode;
  const resource = random.pick(model.resources);
  const { address, subject } = resource;
  const { typeCase, updates, together = {} } = subject;
  const state = tf.attributes(address);
  if (!state) return false;

  const settled = model.configuration();
  const ways = {
    nothing: [settled],
    update: [{ ...settled, [address]: Object.assign({ ...settled[address], ...updates }, ...Object.values(together)) }],
    remove: [{ ...settled, [address]: undefined }],
    replace: [model.configuration(someOf(random, [resource])), [address]],
  };
  const way = random.pick(Object.keys(ways));
  const [configuration, replace] = ways[way];
  const options = { replace, refresh: random.chance(0.5) };
  tf.configure(configuration);
  const saved = random.chance(0.3) ? await tf.run("plan", options) : undefined;
  await sleep(random.pick([0, 10_000, 600_000]));
  const theirs = await remake(episode, typeCase, state);
  if (!theirs) return false;

  tally.keysTaken++;
  story.push(`someone else takes the key of ${address}: ${JSON.stringify(theirs)}`);
  const end = random.chance(0.5) ? makeMischief(episode) : () => {};
  const result = await tf.run("apply", saved?.ok ? { plan: saved } : options).finally(end);
  tell(story, `${way}, ${saved?.ok ? "from a saved plan" : JSON.stringify(options)}`, result);
  expectNoCrash(result);
  await calmDown(episode);
  await refreshAsAdvised(tf.configure(settled));

  // Their node pool has another ID than ours had.
  const theirState = (await typeCase.find(mock, { ...state, id: theirs.id })) ? { ...state, id: theirs.id } : state;
  expect(await typeCase.find(mock, theirState), "Their object was changed or deleted").toEqual(theirs);
  const held = tf.attributes(address);
  if (held && (await typeCase.find(mock, held))?.createdAt === theirs.createdAt) {
    expect.fail(`Adopted: ${address} holds what someone else made under its key.`);
  }
  await typeCase.erase(mock, theirState);
  await census.clearForeign();
  return true;
}

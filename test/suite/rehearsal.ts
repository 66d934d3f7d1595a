// What a type asks of the API when all goes well. The faults are aimed by this, so a case need not name any route.
import { labelOf } from "./census";
import { begin } from "./subject";

const ID = /^([a-z0-9]{2,5}_[1-9A-HJ-NP-Za-km-z]{21,22}|[0-9a-f-]{36})$/;
const literal = (segment) => segment.replace(/[^\w-]/g, "\\$&");
export const patternFor = (path) =>
  `^${path
    .split("/")
    .map((segment) => (ID.test(segment) ? "[^/]+" : literal(segment)))
    .join("/")}$`;

export const isAboutAnObject = ({ path }) => !/\/(me|events)$|\/operations\//.test(path);

/** Each route that `work` used, once, in the form that a fault takes. */
async function observe(mock, work) {
  await mock.forgetRequests();
  const operations = (await mock.control("GET", "/operations")).length;
  await work();
  const requests = (await mock.requests()).filter(isAboutAnObject);
  const hasOperation = (await mock.control("GET", "/operations")).length > operations;
  const routes = (some) => [
    ...new Map(
      some.map(({ method, path }) => [method + patternFor(path), { method, path: patternFor(path) }]),
    ).values(),
  ];
  const writes = requests.filter(({ method }) => method !== "GET");
  const reads = (some) => routes(some.filter(({ method }) => method === "GET"));
  return {
    writes: routes(writes),
    slowWrites: routes(writes.filter(({ status }) => hasOperation && status === 202)),
    reads: reads(requests),
    readsBefore: reads(requests.slice(0, requests.indexOf(writes[0]))),
    firstWrite: writes[0],
  };
}

/** Whether two resources with the same arguments get an object each. */
async function canHaveTwins(typeCase) {
  const { tf, configure, values, state } = await begin(typeCase);
  await tf.apply();
  const twin = `${typeCase.type}.twin`;
  const { ok } = await configure({}, { [twin]: values }).run("apply");
  return ok && tf.attributes(twin).id !== state().id;
}

async function rehearse(typeCase) {
  const { tf, mock, configure, updates, together = {}, state } = await begin(typeCase);
  const labels = async () => (await mock.everything()).map((object) => `${object.kind} ${labelOf(object)}`);
  const before = await labels();
  const create = await observe(mock, () => tf.apply());
  const kindsMade = (await labels()).filter((label) => !before.includes(label)).map((label) => label.split(" ")[0]);
  const isSecret = ([name, { sensitive, optional, computed }]) => sensitive && computed && !optional && state()[name];
  const secrets = Object.entries(typeCase.schema.attributes)
    .filter(isSecret)
    .map(([name]) => name);
  const read = await observe(mock, () => tf.plan());
  const update = await observe(mock, () =>
    configure(Object.assign({ ...updates }, ...Object.values(together))).apply(),
  );
  const remove = await observe(mock, () => tf.destroy({ refresh: false }));
  // What a tenant or a parent has only one of is nobody's own: a create takes it over.
  const makesObject = !typeCase.onlyOne && kindsMade.includes(typeCase.kind) && create.firstWrite.method === "POST";
  const allowsTwins = makesObject && (await canHaveTwins(typeCase));
  return { allowsTwins, create, read, update, delete: remove, kindsMade, makesObject, secrets };
}

const rehearsals = new Map();

/** Call it before `begin`, since it needs a mock of its own the first time. */
export async function rehearsalOf(typeCase) {
  if (!rehearsals.has(typeCase)) rehearsals.set(typeCase, await rehearse(typeCase));
  return rehearsals.get(typeCase);
}

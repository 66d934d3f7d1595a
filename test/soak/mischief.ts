// The faults of both soaks, and what the in-process one does to a single command.
import { lookAlikesOf } from "../suite/look-alike";

export const PASSING = [
  { kind: "reset" },
  { kind: "status", status: 500 },
  { kind: "html", status: 502 },
  { kind: "rateLimit", retryAfter: null },
];

const FINAL = [{ kind: "routing404" }, { kind: "status", status: 403 }, { kind: "html", status: 200 }];
export const ON_READS = [...PASSING, ...FINAL];
export const ON_WRITES = [
  ...ON_READS,
  ...[...PASSING.slice(0, 3), { kind: "html", status: 200 }].map((fault) => ({ ...fault, afterEffect: true })),
];

export const ON_OPERATIONS = [
  { kind: "failOperation" },
  { kind: "cancelOperation" },
  { kind: "cancelOperation", afterEffect: true },
  { kind: "holdOperation" },
  { kind: "holdOperation", afterEffect: true },
  { kind: "omitResourceId" },
];

/** Only for creates. A failed delete or update that breaks its object is for the platform to mend. */
export const LEFT_BROKEN = { kind: "failOperation", leaveBehind: true };
export const FALSE_404 = { kind: "status", status: 404, body: { code: "NOT_FOUND", message: "not found" } };
/** These take a minute each, which only virtual time can afford. */
const HANGS = [{ kind: "hang" }, { kind: "hang", afterEffect: true }];

const matches = (route, { method, path }) => route.method === method && new RegExp(route.path).test(path);

/**
 * Draws a fault for each request as it is sent, so that faults fall on every kind of request of every type.
 * `stop` is "interrupt" or "kill", which then comes after a random write. Gives the function that ends the mischief.
 */
export function makeMischief({ tf, mock, random, subjects, someoneElse, createsSeen }, stop) {
  const odds = random.pick([0.15, 0.35, 0.5, 0.5]);
  let writesToStop = stop ? random.below(subjects.length + 1) : -1;
  let stopping;
  // Two false answers that agree are proof enough, so a command gets only one.
  let mayLie = true;
  // A list that has no total and is cut short is a false answer too, so no list gives two.
  const liedAbout = new Set();
  // A create that cannot see what was there before is the likeliest to take someone else's object.
  const blinded = new Set(subjects.filter(({ seen }) => seen.makesObject && random.chance(0.3)));
  const isListOf = ({ seen: { create, read } }, request) =>
    create.readsBefore.some((route) => matches(route, request)) && !read.reads.some((route) => matches(route, request));

  function faultFor(request, isCreate) {
    if (request.path.includes("/operations/")) return random.chance(odds / 3) && random.pick(ON_READS);
    if (/\/(me|events)$/.test(request.path)) return random.chance(odds / 3) && random.pick(PASSING);
    if ([...blinded].some((subject) => isListOf(subject, request))) return { kind: "status", status: 403 };
    const isRead = request.method === "GET";
    if (!random.chance(isRead ? odds : odds + 0.2)) return undefined;
    if (mayLie && random.chance(0.1)) {
      mayLie = false;
      return FALSE_404;
    }
    // Most faults on reads pass, since a refused read ends the plan, and an apply that never starts tests little.
    const cutList = { kind: "cutList", rows: random.below(2) };
    if (isRead) return random.pick(random.chance(0.75) ? [...PASSING, cutList] : FINAL);
    const isSlow = subjects.some(({ slowWrites }) => slowWrites.some((route) => matches(route, request)));
    const onOperation = isCreate ? [...ON_OPERATIONS, LEFT_BROKEN] : ON_OPERATIONS;
    return random.pick([...ON_WRITES, ...HANGS, ...(isSlow ? onOperation : [])]);
  }

  function unlessSecondLie(fault, path) {
    if (fault !== FALSE_404 && fault?.kind !== "cutList") return fault;
    if (liedAbout.has(path)) return random.pick(PASSING);
    liedAbout.add(path);
    return fault;
  }

  const release = mock.intercept(async (request, proceed) => {
    const { method, path } = request;
    const creator = subjects.find(({ seen }) => seen.makesObject && matches(seen.create.writes[0], request));
    if (creator) {
      const body = JSON.parse(request.body ?? "{}");
      createsSeen.push({ path, body });
      blinded.delete(creator);
      const variants = lookAlikesOf(body, creator.lookAlike);
      if (variants.length > 0 && random.chance(0.2)) await someoneElse({ path, body: random.pick(variants) });
    }
    const fault = unlessSecondLie(faultFor(request, creator), path);
    if (fault) await mock.fault({ ...fault, method, path: `^${path.replace(/[^\w/-]/g, "\\$&")}$` });
    if (method !== "GET" && writesToStop-- === 0) stopping = setTimeout(tf[stop], random.pick([0, 10, 500, 5000]));
    return proceed();
  });
  return () => {
    release();
    clearTimeout(stopping);
  };
}

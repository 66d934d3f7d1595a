// What Terraform proposes to a provider, and what it demands of the answers.
import { equal, isKnown, isOpaque, mapValues, ProviderBug, show, UNKNOWN } from "./values";

const isNested = (type) => (type.of ?? type).nested === true;
const sameKeys = (left, right) => equal(Object.keys(left), Object.keys(right));

/** The configuration, with the prior value for each computed attribute that it leaves out. */
export function propose(type, config, prior) {
  if (isOpaque(config) || !isNested(type)) return config;
  if (type.kind === "set") {
    const twinOf = (element) => prior?.find((old) => equal(propose(type.of, element, old), old));
    return config.map((element) => twinOf(element) ?? element);
  }
  if (type.kind === "list") return config.map((element, index) => propose(type.of, element, prior?.[index]));
  if (type.kind === "map") return mapValues(config, (element, key) => propose(type.of, element, prior?.[key]));
  return mapValues(type.attributes, (attribute, name) => {
    const old = prior?.[name] ?? null;
    if (config[name] !== null || !attribute.computed) return propose(attribute.type, config[name], old);
    return attribute.optional && holdsArgument(attribute.type, old) ? null : old;
  });
}

function holdsArgument(type, value) {
  if (isOpaque(value) || !isNested(type)) return false;
  if (type.of) return Object.values(value).some((element) => holdsArgument(type.of, element));
  return Object.entries(type.attributes).some(([name, { computed }]) => !computed && value[name] !== null);
}

function* invalidPlan(type, config, prior, planned, path) {
  const mismatch = `${path} is planned as ${show(planned)}, but the configuration says ${show(config)}`;
  if (!isNested(type) || isOpaque(config) || isOpaque(planned)) {
    const keepsPrior = config !== null && config !== UNKNOWN && prior !== null && equal(planned, prior);
    if (!equal(planned, config) && !keepsPrior) yield mismatch;
  } else if (type.kind === "set") {
    if (isKnown(config) && isKnown(planned) && planned.length !== config.length) yield mismatch;
  } else if (type.of) {
    if (!sameKeys(config, planned)) return yield mismatch;
    for (const key of Object.keys(config)) {
      yield* invalidPlan(type.of, config[key], prior?.[key] ?? null, planned[key], `${path}.${key}`);
    }
  } else {
    for (const [name, attribute] of Object.entries(type.attributes)) {
      if (attribute.writeOnly || (attribute.computed && config[name] === null)) continue;
      yield* invalidPlan(attribute.type, config[name], prior?.[name] ?? null, planned[name], `${path}.${name}`);
    }
  }
}

/** Where `actual` departs from what was known in `planned`. */
function* departures(type, planned, actual, path) {
  if (planned === UNKNOWN || equal(planned, actual)) return;
  const mismatch = `${path} was ${show(planned)}, but is now ${show(actual)}`;
  if (isOpaque(planned) || isOpaque(actual)) return yield mismatch;
  if (type.kind === "set") {
    const fits = (before, after) => departures(type.of, before, after, path).next().done;
    const matchUp =
      planned.every((before) => actual.some((after) => fits(before, after))) &&
      actual.every((after) => planned.some((before) => fits(before, after)));
    if (!matchUp || actual.length > planned.length) yield mismatch;
    return;
  }
  if (!sameKeys(planned, actual)) return yield mismatch;
  for (const key of Object.keys(planned)) {
    yield* departures(type.of ?? type.attributes[key].type, planned[key], actual[key], `${path}.${key}`);
  }
}

function* leaks(type, value, path) {
  if (isOpaque(value) || !isNested(type)) return;
  for (const key of Object.keys(value)) {
    if (value[key] === null) continue;
    if (type.attributes?.[key].writeOnly) yield `${path}.${key} is write-only, but is not null`;
    else if (!isOpaque(value[key])) yield* leaks(type.of ?? type.attributes[key].type, value[key], `${path}.${key}`);
  }
}

function demand(summary, problems) {
  const all = [...problems];
  if (all.length > 0) throw new ProviderBug(`Provider produced ${summary}: ${all.join("; ")}`);
}

export function checkPlan(address, type, { config, prior, planned }) {
  demand("invalid plan", [...invalidPlan(type, config, prior, planned, address), ...leaks(type, planned, address)]);
}

export function checkFinalPlan(address, type, saved, final) {
  const sameAction = saved.action === final.action || (saved.action === "update" && final.action === "no-op");
  demand("inconsistent final plan", [
    ...(sameAction ? [] : [`${address} was to ${saved.action}, but is now to ${final.action}`]),
    ...departures(type, saved.after, final.after, address),
  ]);
}

export function checkResult(address, type, planned, result) {
  demand("inconsistent result after apply", departures(type, planned, result, address));
}

/** Holds for whatever is stored: the answers of apply, read, import and upgrade. */
export function checkState(address, type, state) {
  const unknown = isKnown(state) ? [] : [`${address} still holds an unknown value: ${show(state)}`];
  demand("invalid object", [...unknown, ...leaks(type, state, address)]);
}

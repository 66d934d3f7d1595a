// A platform that ignores one key of a write answers with success. The provider must notice, and name the argument.
import { expect } from "vitest";
import { isOpaque } from "../support/in-process/values";
import { expectNoCrash } from "./recovery";
import { patternFor } from "./rehearsal";
import { expectOnlyListed, NEVER_SHOWN } from "./safety-lists";
import { beginWithSamples } from "./safety-samples";
import { plain } from "./seen";
import { forEveryTypeInCi } from "./subject";

/** One tag stands for them all. */
const isTags = (value) => value?.kept !== undefined;

/** Every key of a body with its value, nested ones too, in the form that `dropKeys` takes. */
function keysOf(body, path = []) {
  if (isOpaque(body)) return [];
  if (Array.isArray(body)) return body.flatMap((item) => keysOf(item, path));
  return Object.entries(body).flatMap(([name, value]) =>
    name.includes(".") || (isTags(body) && name !== "kept")
      ? []
      : [{ key: [...path, name].join("."), value }, ...keysOf(value, [...path, name])],
  );
}

/** The create of each sample, and updates. A step makes its world, and gives it with the write still to come. */
async function stepsOf(typeCase) {
  const { samples, updates } = await beginWithSamples(typeCase);
  const create = (index) => async () => {
    const subject = await beginWithSamples(typeCase);
    return { ...subject, changes: subject.samples[index] };
  };
  const update = (count) => async () => {
    const subject = await beginWithSamples(typeCase);
    const { together = {} } = subject;
    const edits = Object.entries(subject.updates).map(([name, value]) => ({ [name]: value, ...together[name] }));
    await subject.tf.apply();
    return { ...subject, changes: Object.assign({}, ...edits.slice(0, count)) };
  };
  // An update of one argument may send others again, which must not be lost either.
  const counts = [...new Set([Object.keys(updates).length, 1])].filter(() => Object.keys(updates).length > 0);
  return [
    ...samples.map((_, index) => ({ verb: "create", prepare: create(index) })),
    ...counts.map((count) => ({ verb: `update of ${count}`, prepare: update(count) })),
  ];
}

const sorted = (value) =>
  isOpaque(value) || Array.isArray(value) ? value : Object.fromEntries(Object.entries(value).sort());

/** Without what differs between two runs that do the same. */
const essence = (objects) =>
  JSON.stringify(objects, (key, value) => (/At$|Time$|^request-id$/.test(key) ? undefined : sorted(value)));

async function take({ prepare }, dropKeys) {
  const { mock, configure, changes, values } = await prepare();
  await mock.set({ dropKeys });
  await mock.forgetRequests();
  const result = await configure(changes).run("apply", { refresh: false });
  expectNoCrash(result);
  const writes = (await mock.requests()).filter(({ method, path }) => method !== "GET" && path.startsWith("/api/v1/"));
  const operations = await mock.control("GET", "/operations");
  const isRefused = writes.some(({ status }) => status >= 400) || operations.some(({ status }) => status === "failed");
  return { result, writes, isRefused, wanted: { ...values, ...changes }, outcome: essence(await mock.everything()) };
}

const letters = (name) => name.replaceAll("_", "").toLowerCase();

/** The arguments that a key may stand for: those that have its value, or one of its names. */
function argumentsBehind({ schema }, { key, value }, wanted) {
  const sent = JSON.stringify(plain(value));
  const holds = (given) =>
    JSON.stringify(plain(given)) === sent || (!isOpaque(given) && Object.values(given).some(holds));
  const isNamed = (name) =>
    key.split(".").some((step) => letters(step).includes(letters(name).replace(/(wo|s|json)$/, "")));
  const fits = (name) => isNamed(name) || (name in wanted && holds(wanted[name])) || (name === "tags" && isTags(value));
  return Object.keys(schema.attributes).filter(fits);
}

forEveryTypeInCi("a key that the platform drops is missed aloud", async (typeCase) => {
  const unnoticed = {};
  const tried = new Set();
  for (const step of await stepsOf(typeCase)) {
    const whole = await take(step, []);
    expect(whole.result.errors).toEqual([]);
    for (const write of whole.writes) {
      const route = { method: write.method, path: patternFor(write.path) };
      for (const sent of keysOf(write.body)) {
        const attempt = `${step.verb} ${route.method} ${route.path} ${sent.key}`;
        if (tried.has(attempt)) continue;
        const { result, isRefused, outcome, wanted } = await take(step, [{ ...route, key: sent.key }]);
        // The value was the platform's default, or was there already. Another step may send one that matters.
        if (result.ok && outcome === whole.outcome) continue;
        tried.add(attempt);
        if (isRefused && result.text !== whole.result.text) continue;
        const said = result.diagnostics.filter(({ summary }) => !whole.result.text.includes(summary));
        const names = argumentsBehind(typeCase, sent, wanted).map((name) => new RegExp(`\\b${name}\\b`));
        const isHeard = ({ isError, summary, detail }) =>
          (isError || step.verb === "create") && names.some((name) => name.test(`${summary} ${detail}`));
        if (said.some(isHeard)) continue;
        const words = said.map(({ summary, detail }) => `${summary}: ${detail}`).join(" ") || "silence";
        unnoticed[sent.key] = `${unnoticed[sent.key] ?? ""}\n  ${step.verb}, ${write.method}: ${words.slice(0, 200)}`;
      }
    }
  }
  expectOnlyListed(NEVER_SHOWN, typeCase, unnoticed);
});

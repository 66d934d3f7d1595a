// A computed value is unknown in the plan of an update exactly if that update can change it.
import { expect } from "vitest";
import { UNKNOWN } from "../support/in-process";
import { equal, isOpaque, show } from "../support/in-process/values";
import { A_WHILE } from "./recovery";
import { expectOnlyListed, MOVE_BY_THEMSELVES, UNKNOWN_AFTER_AN_EDIT } from "./safety-lists";
import { beginWithSamples } from "./safety-samples";
import { begin, forEveryTypeInCi } from "./subject";

/** Each planned value beside the one that came about, down to single items. Paths leave out the indexes of lists. */
function pairs(planned, actual, path = []) {
  if (isOpaque(planned) || isOpaque(actual) || Object.keys(planned).length !== Object.keys(actual).length) {
    return [{ name: path.join("."), planned, actual }];
  }
  const step = (key) => (Array.isArray(planned) ? path : [...path, key]);
  return Object.keys(planned).flatMap((key) => pairs(planned[key], actual[key], step(key)));
}

const LABELS = ["description", "comment"];
const labelsOf = ({ schema }) => LABELS.filter((name) => schema.attributes[name]?.optional);

/** Edits of tags and descriptions, each as the changes to the block and any other blocks. */
function labelEdits({ typeCase, values }, sample) {
  const edits = labelsOf(typeCase).map((name) => [{ [name]: "other words" }]);
  if (!typeCase.isTagged) return edits;
  const pool = sample.initial_node_pool ?? values.initial_node_pool;
  return [
    ...edits,
    [{ tags: { ...values.tags, edited: "yes" } }],
    [{ tags: undefined }],
    [{}, { provider: { default_tags: { tags: { everywhere: "yes" } } } }],
    ...(pool ? [[{ initial_node_pool: { ...pool, tags: { edited: "yes" } } }]] : []),
  ];
}

forEveryTypeInCi(
  "an edit of tags or of a description leaves computed values known",
  async (typeCase) => {
    const unknown = {};
    for (const index of (await beginWithSamples(typeCase)).samples.keys()) {
      const subject = await beginWithSamples(typeCase);
      const { address, configure, samples } = subject;
      await configure(samples[index]).apply();
      for (const [changes, others] of labelEdits(subject, samples[index])) {
        const plan = await configure({ ...samples[index], ...typeCase.consent, ...changes }, others).plan({
          refresh: false,
        });
        const { action, after } = plan.changes[address];
        // The description of a few types is fixed at the create.
        if (
          action === "replace" &&
          /replaces the/.test(typeCase.schema.attributes[Object.keys(changes)[0]]?.description)
        )
          continue;
        expect(action, show(changes)).toBe("update");
        for (const { name, planned } of pairs(after, after)) {
          if (planned === UNKNOWN) unknown[name] = `unknown after ${show(others ?? changes)}`;
        }
      }
    }
    expectOnlyListed(UNKNOWN_AFTER_AN_EDIT, typeCase, unknown);
  },
  (typeCase) => typeCase.isTagged || labelsOf(typeCase).length > 0,
);

forEveryTypeInCi("what the plan of an update knows is still so at the next refresh", async (typeCase) => {
  const { tf, address, state, configure, updates, local, together = {}, sleep } = await begin(typeCase);
  await tf.apply();
  const moved = {};
  const changes = {};
  for (const [argument, value] of Object.entries({ ...updates, ...local })) {
    Object.assign(changes, { [argument]: value }, together[argument]);
    // Times are in whole seconds, so one that moves would not show at once.
    await sleep(A_WHILE);
    const { after } = (await configure(changes).apply()).changes[address];
    await tf.apply({ refreshOnly: true });
    for (const { name, planned, actual } of pairs(after, state())) {
      if (planned === UNKNOWN || equal(planned, actual)) continue;
      moved[name] = `${moved[name] ?? ""}\n  ${argument} takes it from ${show(planned)} to ${show(actual)}`;
    }
  }
  expectOnlyListed(MOVE_BY_THEMSELVES, typeCase, moved);
});

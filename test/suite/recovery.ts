import { expect } from "vitest";
import { addressOf } from "../support/in-process/plan";
import { importsIn, isNamed, labelOf } from "./census";

/** Longer than any lag that a test sets, and than the platform takes over any work. */
export const A_WHILE = 600_000;

const CRASH =
  /TypeError|ReferenceError|RangeError|Cannot read propert|is not a function|is not iterable|MOCK_BUG|\[object /;

export function expectNoCrash({ text }) {
  if (CRASH.test(text)) expect.fail(`A diagnostic shows a crash: ${text}`);
}

export async function calmDown({ mock, sleep }) {
  await mock.heal();
  await mock.settle();
  await sleep(A_WHILE);
}

/** Refreshes, and does as told if an error says to take an entry out of state. Gives the text of all diagnostics. */
export async function refreshAsAdvised(tf) {
  const first = await tf.run("apply", { refreshOnly: true });
  expectNoCrash(first);
  if (first.ok) return first.text;
  let said = first.text;
  for (const { address, detail, isError } of first.diagnostics) {
    if (!isError) continue;
    if (!detail.includes("terraform state rm"))
      expect.fail(`Stuck: a refresh fails with no fault armed. ${first.text}`);
    // The command also drops the other half of a create_before_destroy. That is the user's doing, who can see its ID.
    const halves = Object.entries(tf.instances()).filter(([key]) => addressOf(key) === address);
    said += halves.map(([, { attributes }]) => `\nRemoved ${attributes.id}`).join("");
    tf.forget(address);
  }
  return `${said}\n${(await tf.apply({ refreshOnly: true })).text}`;
}

/** Each object that is missing from state must be named in `said`. Its owner then deletes it. */
export async function expectNoneLost(census, said) {
  for (const stray of await census.strays()) {
    if (!isNamed(stray.object, said)) {
      expect.fail(`Lost: ${stray.kind} ${labelOf(stray.object)} is not in state, and no diagnostic names it.\n${said}`);
    }
    await census.clearAway(stray);
  }
}

/** Applies, and imports what an error says to import. */
export async function applyAsAdvised(tf) {
  const first = await tf.run("apply");
  expectNoCrash(first);
  if (first.ok) return;
  const errors = first.diagnostics.filter(({ isError }) => isError);
  // Twins are told of the same candidates, and each takes another.
  const imports = {};
  for (const { address, detail } of errors) {
    imports[address] = importsIn(detail).find((id) => !Object.values(imports).includes(id)) ?? importsIn(detail)[0];
  }
  if (Object.values(imports).includes(undefined))
    expect.fail(`Stuck: an apply fails with no fault armed. ${first.text}`);
  await tf.apply({ import: imports });
}

/** After a run that met faults: nothing is lost, the next apply puts all right, and a destroy leaves nothing. */
export async function expectRecovery(subject, census, result) {
  const { tf, typeCase, find, state } = subject;
  expectNoCrash(result);
  await calmDown(subject);
  await expectNoneLost(census, `${result.text}\n${await refreshAsAdvised(tf)}`);
  await census.clearForeign();
  await applyAsAdvised(tf);
  expect(await find()).toBeTruthy();
  expect(await census.strays()).toEqual([]);
  await tf.expectEmptyPlan();

  const last = state();
  await tf.destroy();
  const left = await find(last);
  expect(Boolean(left)).toBe(Boolean(typeCase.outlivesDestroy));
  expect((await census.strays()).filter(({ object }) => !left || labelOf(object) !== labelOf(left))).toEqual([]);
}

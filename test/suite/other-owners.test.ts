// Every type beside objects that look like ours, and are not.
import { expect } from "vitest";
import { isNamed } from "./census";
import { lookAlikesOf } from "./look-alike";
import { A_WHILE, calmDown } from "./recovery";
import { before, FORBIDDEN, LOST, scenario } from "./scenario";
import { begin } from "./subject";

const makesObject = (seen) => seen.makesObject;

scenario("someone else makes a look-alike while ours is lost", makesObject, async (typeCase, { create }) => {
  const variants = (body, { lookAlike }) => lookAlikesOf(body, lookAlike);
  const count = variants(create.firstWrite.body ?? {}, await begin(typeCase)).length;
  for (let index = 0; index < count; index++) {
    const subject = await before("create", typeCase);
    const { mock, census, run, recover } = subject;
    mock.when(create.writes[0], async ({ path, body }) => {
      const theirs = await census.someoneElse({ path, body: variants(JSON.parse(body), subject)[index] });
      expect(theirs, "The mock should make the look-alike").toBeTruthy();
      await mock.fault({ ...create.writes[0], kind: "status", status: 503 });
    });
    const result = await run();
    await subject.expectFired();
    await recover(result);
  }
});

/** An object with all of our arguments exists, and is not ours. */
async function withOlderTwin(typeCase) {
  const subject = await before("create", typeCase);
  const { tf, address, census, find, sleep } = subject;
  await tf.apply();
  const twin = await find();
  census.disown(typeCase.kind, twin);
  tf.forget(address);
  await sleep(A_WHILE);
  return { ...subject, twin };
}

scenario("an older twin is named, and never taken", makesObject, async (typeCase) => {
  const { tf, twin, census, run } = await withOlderTwin(typeCase);
  const result = await run();
  expect(isNamed(twin, result.text), `The twin should be named in: ${result.text}`).toBe(true);
  await tf.destroy();
  expect(await census.strays()).toEqual([]);
});

for (const [trouble, fault] of Object.entries({
  fails: FORBIDDEN,
  "is cut short": { kind: "cutList", times: "always" },
})) {
  scenario(`the list ${trouble}, and there is an older twin`, makesObject, async (typeCase, { create }) => {
    for (const ending of [undefined, { kind: "reset" }, LOST]) {
      const { mock, run, recover } = await withOlderTwin(typeCase);
      // Only what is read before the create goes wrong.
      await mock.fault(...create.readsBefore.map((route) => ({ ...route, ...fault })));
      const forget = mock.when(create.writes[0], async () => {
        await mock.heal();
        if (ending) await mock.fault({ ...create.writes[0], ...ending });
      });
      // The provider may see no reason to send the create at all.
      await recover(await run().finally(forget));
    }
  });
}

const isSlow = (seen) => seen.makesObject && seen.create.slowWrites.length > 0;

scenario(
  "an unfinished create is replaced with no refresh, and there is an older twin",
  isSlow,
  async (typeCase, { create }) => {
    const subject = await withOlderTwin(typeCase);
    await subject.mock.fault({ ...create.writes[0], kind: "holdOperation" });
    const first = await subject.run();
    await calmDown(subject);
    const second = await subject.run({ refresh: false });
    await subject.recover({ text: `${first.text}\n${second.text}` });
  },
);

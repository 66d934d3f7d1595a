// Every type beside objects that look like ours, and are not.
import { expect } from "vitest";
import { isNamed } from "./census";
import { lookAlikesOf } from "./look-alike";
import { A_WHILE, calmDown, refreshAsAdvised } from "./recovery";
import { before, FORBIDDEN, LOST, makesObject, makesObjectSlowly, scenario } from "./scenario";
import { begin, nonEmpty } from "./subject";

/** For each look-alike in turn: someone else makes it just before our create arrives, which then meets `faults`. */
async function* afterEachLookAlike(typeCase, create, faults, settings = {}) {
  const variants = (body, { lookAlike }) => lookAlikesOf(body, lookAlike);
  for (const index of nonEmpty(variants(create.firstWrite.body ?? {}, await begin(typeCase))).keys()) {
    const subject = await before("create", typeCase, settings);
    const { mock, census, run } = subject;
    mock.when(create.writes[0], async ({ path, body }) => {
      const theirs = await census.someoneElse({ path, body: variants(JSON.parse(body), subject)[index] });
      expect(theirs, "The mock should make the look-alike").toBeTruthy();
      await mock.fault(...faults);
    });
    yield { ...subject, result: await run() };
  }
}

scenario("someone else makes a look-alike while ours is lost", makesObject, async (typeCase, { create }) => {
  const faults = [{ ...create.writes[0], kind: "status", status: 503 }];
  for await (const { expectFired, recover, result } of afterEachLookAlike(typeCase, create, faults)) {
    await expectFired();
    await recover(result);
  }
});

scenario(
  "someone else makes a look-alike while our operation runs unseen",
  makesObjectSlowly,
  async (typeCase, { create }) => {
    const faults = [
      { ...create.writes[0], kind: "holdOperation" },
      { method: "GET", path: "/operations/", ...FORBIDDEN },
    ];
    for await (const { recover, result } of afterEachLookAlike(typeCase, create, faults, {
      refusalStyle: "operation",
    })) {
      await recover(result);
    }
  },
);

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
      await mock.fault(...nonEmpty(create.readsBefore).map((route) => ({ ...route, ...fault })));
      const forget = mock.when(create.writes[0], async () => {
        await mock.heal();
        if (ending) await mock.fault({ ...create.writes[0], ...ending });
      });
      // The provider may see no reason to send the create at all.
      await recover(await run().finally(forget));
    }
  });
}

scenario(
  "an unfinished create is replaced with no refresh, and there is an older twin",
  makesObjectSlowly,
  async (typeCase, { create }) => {
    const subject = await withOlderTwin(typeCase);
    await subject.mock.fault({ ...create.writes[0], kind: "holdOperation" });
    const first = await subject.run();
    await calmDown(subject);
    const second = await subject.run({ refresh: false });
    await subject.recover({ text: `${first.text}\n${second.text}` });
  },
);

scenario(
  "our operation is cancelled unseen, and then someone makes a look-alike",
  makesObjectSlowly,
  async (typeCase, seen) => {
    const variants = lookAlikesOf(seen.create.firstWrite.body ?? {}, (await begin(typeCase)).lookAlike);
    for (const index of nonEmpty(variants).keys()) {
      const subject = await before("create", typeCase);
      const { mock, census, lookAlike, run } = subject;
      let theirs;
      mock.when(seen.create.writes[0], async ({ path, body }) => {
        theirs = { path, body: lookAlikesOf(JSON.parse(body), lookAlike)[index] };
        await mock.fault({ ...seen.create.writes[0], kind: "cancelOperation" }, { method: "GET", ...FORBIDDEN });
      });
      await run();
      await calmDown(subject);
      const made = await mock.control("POST", "/look-alikes", theirs);
      census.disown(made.kind, made.object);
      await subject.tf.run("destroy", { refresh: false });
      await refreshAsAdvised(subject.tf);
      expect(await census.strays()).toEqual([]);
    }
  },
);

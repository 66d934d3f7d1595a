// Every type through failed and unanswered requests.
import { expect } from "vitest";
import { importsIn, isNamed } from "./census";
import { calmDown } from "./recovery";
import { always, before, FORBIDDEN, LOST, scenario } from "./scenario";
import { nonEmpty } from "./subject";

/** Puts a fault on each of these writes of each step in turn. */
function onEachWrite(title, which, fault, check = (_) => {}) {
  const applies = (traits) => traits[which].length > 0;
  scenario(title, applies, async (typeCase, seen) => {
    for (const step of typeCase.traits[which]) {
      for (const route of nonEmpty(seen[step][which])) {
        const subject = await before(step, typeCase);
        await subject.mock.fault({ ...route, ...fault });
        const result = await subject.run();
        try {
          await subject.expectFired();
          await check({
            ...subject,
            step,
            result,
            isTheCreate: step === "create" && route.path === seen.create.writes[0].path,
          });
          await subject.recover(result);
        } catch (error) {
          error.message = `With the fault on ${route.method} ${route.path} of the ${step}: ${error.message}`;
          throw error;
        }
      }
    }
  });
}

onEachWrite("an answer is lost after the effect", "writes", LOST);
onEachWrite("a request is lost before its effect", "writes", { kind: "html", status: 502 });
onEachWrite("a write is refused", "writes", FORBIDDEN, ({ result }) => expect(result.ok).toBe(false));
onEachWrite("an operation fails", "slowWrites", { kind: "failOperation", error: "no room" }, ({ result, typeCase }) =>
  expect(result.errors.join()).toMatch(typeCase.failureReason ?? "no room"),
);
onEachWrite("an operation is cancelled", "slowWrites", { kind: "cancelOperation" });
onEachWrite("an operation is cancelled after its effect", "slowWrites", { kind: "cancelOperation", afterEffect: true });
onEachWrite("an operation names no object", "slowWrites", { kind: "omitResourceId" });

onEachWrite("an operation never ends", "slowWrites", { kind: "holdOperation" }, async (subject) => {
  const { tf, address, state, find, typeCase, step, result, isTheCreate } = subject;
  if (isTheCreate && typeCase.foundByKey) {
    expect(result.warnings.join()).toContain("its operation was not seen to end");
    return expect(await find()).toBeTruthy();
  }
  expect(result.errors.join()).toContain("Timed out after");
  if (typeCase.schema.attributes.timeouts) expect(result.errors.join()).toContain(`(timeouts.${step})`);
  expect(tf.instances()).toHaveProperty([address]);
  if (!isTheCreate) return;
  const pending = state().id;
  if (typeCase.isSetting) return expect(pending).not.toContain("operation:");
  if (typeCase.idAtOnce) return expect(await find()).toMatchObject({ id: pending });
  if (pending) expect(pending).toMatch(/^operation:/);
  expect((await tf.apply({ refreshOnly: true })).text).toContain("is still being created");
  expect(state().id).toBe(pending);
  await calmDown(subject);
  await tf.apply({ refreshOnly: true });
  expect(state().id ?? "").not.toContain("operation:");
  expect(await find()).toBeTruthy();
});

scenario("a lost create is found, and not sent again", always, async (typeCase, { create, secrets }) => {
  const { tf, mock, address, run, count, find, census } = await before("create", typeCase);
  await mock.fault({ ...create.writes[0], ...LOST });
  const result = await run();
  if (create.firstWrite.method === "POST" && !typeCase.onlyOne) expect(await count(create.writes[0])).toBe(1);
  if (typeCase.neverAdopted) {
    expect(result.ok).toBe(false);
    expect(tf.instances()).toEqual({});
    const strays = await census.strays();
    expect(strays.map(({ object }) => isNamed(object, result.text))).toEqual([true]);
    if (secrets.length > 0 || !typeCase.importId) return;
    await tf.apply({ import: { [address]: importsIn(result.text)[0] } });
  } else expect(result.errors).toEqual([]);
  expect(await find()).toBeTruthy();
  await tf.expectEmptyPlan();
});

scenario("Ctrl-C comes before the answer to a write", always, async (typeCase, seen) => {
  for (const step of nonEmpty(typeCase.traits.writes)) {
    for (const route of nonEmpty(seen[step].writes)) {
      const { tf, mock, run, recover } = await before(step, typeCase, { latency: 100, operationTime: 60_000 });
      let interruptedAt;
      mock.when({ ...route, afterEffect: true }, () => {
        interruptedAt = Date.now();
        tf.interrupt();
      });
      const result = await run();
      expect(Date.now() - interruptedAt).toBeLessThan(10_000);
      await recover(result);
    }
  }
});

scenario("the read after a create fails", always, async (typeCase, { create, secrets }) => {
  const { tf, mock, address, state, run, recover } = await before("create", typeCase);
  const reads = nonEmpty(create.reads).map((route) => ({ ...route, ...FORBIDDEN }));
  mock.when({ ...create.writes.at(-1), afterEffect: true }, () => mock.fault(...reads));
  const result = await run();
  expect(tf.instances()).toHaveProperty([address]);
  if (result.ok) {
    await mock.heal();
    await tf.apply({ refreshOnly: true });
    for (const name of secrets) expect(state()[name], name).toBeTruthy();
  }
  await recover(result);
});

scenario("the gateway routes nothing", always, async (typeCase) => {
  const { tf, mock, state, find, recover } = await before("read", typeCase);
  const last = state();
  await mock.fault({ path: "/(tenants|organizations)/", kind: "routing404", times: "always" });
  const result = await tf.run("apply");
  expect(result.ok).toBe(false);
  if (typeCase.traits.writes.includes("delete")) await tf.fails("destroy", { refresh: false });
  expect(state()).toEqual(last);
  expect(await find()).toBeTruthy();
  await recover(result);
});

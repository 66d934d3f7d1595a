// Every type through answers that are untrue, or not true yet.
import { expect } from "vitest";
import { calmDown } from "./recovery";
import { always, before, FORBIDDEN, LOST, makesObject, makesObjectSlowly, scenario } from "./scenario";
import { nonEmpty } from "./subject";
import { STEPS } from "./traits";

const FLAT_404 = { kind: "status", status: 404, body: { code: "NOT_FOUND", message: "not found" } };

scenario("a read gets one false 404", always, async (typeCase, { read }) => {
  for (const route of nonEmpty(read.reads)) {
    const { tf, mock, address, expectFired } = await before("read", typeCase);
    await mock.fault({ ...route, ...FLAT_404 });
    const { actions } = await tf.run("plan");
    await expectFired();
    expect(actions[address], route.path).toBeUndefined();
  }
});

scenario(
  "a delete gets one false 404",
  ({ writes }) => writes.includes("delete"),
  async (typeCase, seen) => {
    for (const route of [...nonEmpty(seen.delete.writes), ...seen.delete.reads]) {
      const subject = await before("delete", typeCase);
      const { tf, mock, address, state, run, find, recover } = subject;
      const last = state();
      await mock.fault({ ...route, ...FLAT_404 });
      const result = await run();
      await calmDown(subject);
      if (!tf.instances()[address] && !typeCase.outlivesDestroy) {
        expect(await find(last), `It left state after a 404 to ${route.method} ${route.path}`).toBeFalsy();
      }
      await recover(result);
    }
  },
);

scenario("reads and lists lag behind writes", always, async (typeCase) => {
  for (const step of STEPS) {
    const { mock, run, recover } = await before(step, typeCase);
    await mock.set({ readLag: 1500, listLag: 3000 });
    const result = await run();
    expect(result.errors, step).toEqual([]);
    await mock.set({ readLag: 0, listLag: 0 });
    await recover(result);
  }
});

scenario("a create fails, but leaves an object", makesObjectSlowly, async (typeCase, { create }) => {
  for (const listLag of [0, 3000]) {
    const { mock, run, recover } = await before("create", typeCase, { listLag });
    await mock.fault({ ...create.writes[0], kind: "failOperation", leaveBehind: true });
    const result = await run();
    expect(result.ok).toBe(false);
    await recover(result);
  }
});

scenario(
  "a create's answer is lost, and the search meets a refusal while the list lags",
  makesObject,
  async (typeCase, { create }) => {
    const { mock, run, recover } = await before("create", typeCase, { listLag: 3000 });
    await mock.fault({ ...create.writes[0], ...LOST });
    const refusals = nonEmpty(create.readsBefore).map((route) => ({ ...route, ...FORBIDDEN, times: 1 }));
    mock.when({ ...create.writes[0], afterEffect: true }, () => mock.fault(...refusals));
    await recover(await run());
  },
);

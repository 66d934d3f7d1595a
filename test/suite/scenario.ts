import { expect } from "vitest";
import { takeCensus } from "./census";
import { expectRecovery } from "./recovery";
import { rehearsalOf } from "./rehearsal";
import { begin, forEveryType } from "./subject";

export const LOST = { kind: "reset", afterEffect: true };
export const FORBIDDEN = { kind: "status", status: 403, times: "always" };
export const STEPS = ["create", "update", "delete"];

/** All is ready for one step of the object's life, which `run` takes. */
export async function before(step, typeCase, settings = {}) {
  const subject = await begin(typeCase, settings);
  const { tf, mock, configure, updates, together = {} } = subject;
  const census = await takeCensus(subject, [typeCase]);
  if (step !== "create") await tf.apply();
  if (step === "update") configure(Object.assign({ ...updates }, ...Object.values(together)));
  await mock.forgetRequests();
  return {
    ...subject,
    census,
    run: (options = {}) => tf.run(step === "delete" ? "destroy" : "apply", { refresh: step === "read", ...options }),
    recover: (result) => expectRecovery(subject, census, result),
    async expectFired() {
      expect(
        (await mock.control("GET", "/faults")).some(({ fired }) => fired > 0),
        "the fault fired",
      ).toBe(true);
    },
    async count({ method, path }) {
      return (await mock.requests()).filter((sent) => sent.method === method && new RegExp(path).test(sent.path))
        .length;
    },
  };
}

/** A test for each type whose rehearsal shows that it `applies`. */
export const scenario = (title, applies, run) =>
  forEveryType(title, async (typeCase, context) => {
    const seen = await rehearsalOf(typeCase);
    if (!applies(seen, typeCase)) return context.skip("the type makes no such request");
    await run(typeCase, seen);
  });

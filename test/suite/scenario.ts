import { expect } from "vitest";
import { takeCensus } from "./census";
import { expectRecovery } from "./recovery";
import { rehearsalOf } from "./rehearsal";
import { begin, forEveryType } from "./subject";

export const LOST = { kind: "reset", afterEffect: true };
export const FORBIDDEN = { kind: "status", status: 403, times: "always" };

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

/** A test for each type to whose row in traits.ts it `applies`. `run` also gets the routes of the type's rehearsal. */
export const scenario = (title, applies, run) =>
  forEveryType(
    title,
    async (typeCase) => run(typeCase, await rehearsalOf(typeCase)),
    (typeCase) => applies(typeCase.traits, typeCase),
  );

export const always = () => true;
export const makesObject = (traits) => traits.makesObject;
export const makesObjectSlowly = (traits) => traits.makesObject && traits.slowWrites.includes("create");

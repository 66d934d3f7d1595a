import { describe, expect, test } from "vitest";
import { inProcess } from "../support/in-process";
import { CASES } from "./cases";

/** A new mock with what the case stands on, and a configuration that holds its one resource. */
export async function begin(typeCase, settings = {}) {
  const world = await inProcess({ pageSize: 2, ...settings });
  const { tf, mock, file } = world;
  const { address } = typeCase;
  if (typeCase.signedIn) await world.signIn();
  const given = await typeCase.setUp(mock, { file });
  const state = () => tf.attributes(address);
  /** Configures the case's values with these changes. */
  const configure = (changes = {}, others = {}) =>
    tf.configure({ [address]: { ...given.values, ...changes }, ...others });
  configure();
  return { ...world, ...given, typeCase, address, state, configure, find: (of = state()) => typeCase.find(mock, of) };
}

/** What `make test-fast` runs each scenario on. A scenario that applies to none of them fails there. */
const FAST_TYPES = {
  entity: ["vpc", "dns_record", "api_key"],
  keyed: ["bucket", "messaging_vhost"],
  setting: ["bucket_cors_configuration"],
  run: ["webserver_deployment"],
};
const FEW = Object.values(FAST_TYPES)
  .flat()
  .map((name) => CASES[name]);

/** One test for each of the cases to which it `applies`, unless the case names it in `leftOut`. */
const forEachOf =
  (cases) =>
  (title, run, applies = (_) => true) =>
    describe(title, () => {
      for (const typeCase of cases.filter(applies)) {
        if (!typeCase.leftOut[title]) test(typeCase.type, () => run(typeCase));
      }
    });

export const forEveryType = forEachOf(process.env.FAST ? FEW : Object.values(CASES));
/** For a scenario that is too slow for `make test` over all types. */
export const forEveryTypeInCi = forEachOf(process.env.CI === "true" ? Object.values(CASES) : FEW);

/** For a list that a test loops over, since a loop over nothing would pass. */
export function nonEmpty(list) {
  expect(list, "The test has nothing to loop over").not.toHaveLength(0);
  return list;
}

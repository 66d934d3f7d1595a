// Nothing grows faster than the job: four times as many objects take at most five times the requests and bytes.
import { expect } from "vitest";
import { manyOf, NEVER_MANY, sharesItsParents, trafficOf } from "./many";
import { begin, forEveryTypeInCi } from "./subject";

const ANSWERS_WITH_AN_OLDER_ONE =
  "The platform answers a create with an object that exists, and only a list from just before it can tell.";
const WHOLE_TABLE = "The platform answers each write with the VPC's whole table.";

/** Where the API forces more bytes. The test fails once one of these is no longer needed. */
const EXCEPTIONS = {
  subnet: { create: ANSWERS_WITH_AN_OLDER_ONE },
  kubernetes_node_pool: { create: ANSWERS_WITH_AN_OLDER_ONE },
  security_group_rule: { create: "The reply has only an ID. Only the whole group shows what the rule lets through." },
  vpc_route: { create: WHOLE_TABLE, destroy: WHOLE_TABLE },
};

/** These are read from their parent's list, and that is fetched for each write until it has more than 50 rows. */
const ONLY_IN_A_LIST = [
  "appgw_backend",
  "appgw_backend_authorization",
  "appgw_waf_exclusion",
  "appgw_waf_rule",
  "security_group_rule",
  "webserver_domain",
];

const LIMITS = ["maxListeners", "maxRoutes", "maxBackends", "maxWafRules", "maxWafExclusions"];
const SETTINGS = { pageSize: null, appgwLimits: Object.fromEntries(LIMITS.map((name) => [name, 1000])) };
const options = { parallelism: 3 };

async function trafficOfLife(typeCase, count) {
  const subject = await begin(typeCase, SETTINGS);
  const { tf, mock } = subject;
  const configuration = await manyOf(subject, count);
  const create = await trafficOf(mock, () => tf.configure(configuration).apply(options));

  // By the last object, any list is in use.
  const last = Object.keys(configuration).at(-1);
  const erase = typeCase.erase && ((state) => typeCase.erase(mock, state));
  const change = (sharesItsParents(typeCase) && (subject.drift ?? subject.replacingDrift)) || erase;
  if (change) await change(tf.attributes(last));
  const refresh = await trafficOf(mock, async () => {
    expect(Object.keys((await tf.plan(options)).changes)).toEqual(change ? [last] : []);
  });
  return { create, refresh, destroy: await trafficOf(mock, () => tf.destroy({ ...options, refresh: false })) };
}

forEveryTypeInCi(
  "many objects take traffic in proportion, and a change outside still shows",
  async (typeCase) => {
    // Up to 8 objects are refreshed without a list.
    const count = ONLY_IN_A_LIST.includes(typeCase.name) ? 60 : 9;
    const few = await trafficOfLife(typeCase, count);
    const many = await trafficOfLife(typeCase, 4 * count);
    const stepsOverLimit = (measure) => Object.keys(few).filter((step) => many[step][measure] > 5 * few[step][measure]);
    expect(
      { requests: stepsOverLimit("requests"), bytes: stepsOverLimit("bytes") },
      JSON.stringify({ few, many }),
    ).toEqual({
      requests: [],
      bytes: Object.keys(EXCEPTIONS[typeCase.name] ?? {}),
    });
  },
  ({ name }) => !NEVER_MANY.includes(name),
);

// Many writes of objects that only their parent's list shows.
import { expect, test } from "vitest";
import { CASES } from "./cases";
import { manyOf, trafficOf } from "./many";
import { begin } from "./subject";

const COUNT = 90;

async function many(name, settings = {}) {
  const limits = { maxBackends: 1000, maxWafExclusions: 1000 };
  const subject = await begin(CASES[name], { appgwLimits: limits, ...settings });
  const configuration = await manyOf(subject, COUNT);
  subject.tf.configure(configuration);
  return { ...subject, configuration };
}

/** Hands the nth request with this method to `handle`. */
function atRequest(mock, method, nth, handle) {
  let seen = 0;
  mock.intercept((request, proceed) =>
    request.method === method && ++seen === nth ? handle(request, proceed) : proceed(),
  );
}

test("a delete that the platform only claims is named at the end, and lag is not taken for one", async () => {
  const { tf, mock, sleep } = await many("appgw_backend", { readLag: 3000 });
  await tf.apply();
  await sleep(5000);
  atRequest(mock, "DELETE", 70, async () => ({ status: 204, body: "" }));
  const { warnings } = await tf.destroy();
  const [left, ...others] = await mock.objects("appgwBackends");
  const naming = warnings.filter((warning) => warning.includes("not seen to go"));
  expect([others, naming.length, naming.join().match(/terraform import/g).length]).toEqual([[], 1, 1]);
  expect(naming[0]).toContain(left.id);
});

test("a key that is taken is not overwritten, and one that is replaced is not reported", async () => {
  const { tf, mock, sleep, values, configuration } = await many("appgw_waf_exclusion");
  const theirs = { policyId: values.policy_id, name: `rule-${COUNT - 1}`, targetTag: "theirs" };
  await mock.seed("appgwWafExclusions", theirs);
  const before = await mock.objects("appgwWafExclusions");
  expect((await tf.run("apply")).errors).toEqual([expect.stringContaining("exists already")]);
  expect(await mock.objects("appgwWafExclusions")).toEqual(expect.arrayContaining(before));

  await mock.remove("appgwWafExclusions", `${values.policy_id}/${theirs.name}`);
  await tf.apply();
  await mock.set({ readLag: 3000 });
  const { text } = await tf.apply({ replace: Object.keys(configuration) });
  await sleep(5000);
  expect(text).not.toContain("not seen to go");
  await tf.expectEmptyPlan();
});

test("a reply that lacks what was sent is not believed, and updates do not read the list each", async () => {
  const { tf, mock, configuration } = await many("appgw_waf_exclusion");
  await tf.apply();
  const described = (description) =>
    Object.fromEntries(Object.entries(configuration).map(([address, values]) => [address, { ...values, description }]));
  const { requests } = await trafficOf(mock, () => tf.configure(described("first")).apply());
  expect(requests).toBeLessThan(COUNT + 20);

  atRequest(mock, "PUT", 70, async (_, proceed) => {
    await mock.set({ dropKeys: ["description"] });
    return proceed().finally(() => mock.set({ dropKeys: [] }));
  });
  const { errors } = await tf.configure(described("second")).run("apply");
  expect(errors).toEqual([expect.stringContaining("does not show the new description")]);
});

test("authorizations that are all replaced do not take their old selves for another's", async () => {
  const { tf, mock, sleep, configuration } = await many("appgw_backend_authorization", { readLag: 3000 });
  await sleep(5000);
  await tf.apply();
  await sleep(5000);
  await tf.apply({ replace: Object.keys(configuration) });
  await sleep(5000);
  expect(await mock.objects("appgwAuthorizations")).toHaveLength(COUNT);
  await tf.expectEmptyPlan();
});

// No secret shows, and nothing fails that need not.
import { expect, test } from "vitest";
import { withGateway } from "../services/appgw/world";
import { PG, withNetwork } from "../services/databases/set-up";
import { CASES } from "../suite/cases";
import { begin } from "../suite/subject";

const APPLY = "frostmoln_appgw_config_apply.it";
const QUOTING = { appgwApplyOutcome: "failed", appgwQuotesSecrets: true };
const refusing = (status, path) => ({
  kind: "status",
  status,
  method: "GET",
  path,
  body: { code: "no", message: "no" },
  times: "always",
});

test("a refused config apply does not print the API key", async () => {
  const { tf, mock, parts, part } = await withGateway(QUOTING);
  await part("appgwListeners", { name: "waiting", port: 81 });
  const text = await parts({ [APPLY]: { triggers: { a: "1" } } }).fails("apply");
  expect(text).toMatch(/refused the configuration.*\[redacted\]/);
  expect(text + JSON.stringify(tf.instances())).not.toContain(mock.apiKey);
});

test("a refused config apply withholds what may quote a route's headers", async () => {
  const { parts, listener_id, pool_id } = await withGateway(QUOTING);
  const route = { listener_id, backend_pool_id: pool_id, name: "it", request_headers_set: { "X-Token": "hush-hush" } };
  const blocks = {
    "frostmoln_appgw_route.it": route,
    [APPLY]: { triggers: { a: "1" }, depends_on: ["frostmoln_appgw_route.it"] },
  };
  const text = await parts(blocks).fails("apply");
  expect(text).toContain("are not shown here");
  expect(text).not.toContain("hush");
});

test.each([false, true])(
  "an import leaves a user's password to the first apply (store_password: %s)",
  async (store_password) => {
    const { tf, address, state, configure } = await begin(CASES.messaging_user);
    await tf.apply();
    const { id, password } = state();
    tf.forget(address);
    await configure({ store_password }).apply({ import: { [address]: id }, refreshOnly: true });
    await tf.apply({ refreshOnly: true });
    expect(state()).toMatchObject({ id, password: null });
    await tf.apply();
    expect(state().password).toBe(store_password ? password : null);
    await tf.expectEmptyPlan();
  },
);

test.each([403, 409])("extensions are read only where they are set, and a %i there only warns", async (status) => {
  const { tf, mock, deploy, pg } = await withNetwork();
  await deploy(pg());
  await mock.fault(refusing(status, "/databases/[^/]+_[^/]+/extensions$"));
  expect(await tf.plan()).toMatchObject({ actions: {}, warnings: [] });
  await mock.heal();
  await deploy(pg({ extensions: ["hstore"] }));
  await mock.fault(refusing(status, "/databases/[^/]+_[^/]+/extensions$"));
  expect((await tf.apply()).warnings).toEqual([expect.stringContaining("cannot be read just now")]);
  expect(tf.attributes(PG).extensions).toEqual(["hstore"]);
});

test.each([403, 409])(
  "a web server's config is checked only if it differs, and a %i there only warns",
  async (status) => {
    const { tf, mock, state } = await begin(CASES.nginx_instance);
    await tf.apply();
    await mock.fault(refusing(status, "/config$"));
    expect(await tf.plan()).toMatchObject({ actions: {}, warnings: [] });
    await mock.patch("webServers", state().id, { typeConfig: { gzip: "off" } });
    expect((await tf.apply()).warnings).toEqual([expect.stringContaining("cannot be checked just now")]);
    expect(state().config).toEqual({ gzip: "on" });
  },
);

test("a stopped web server can be renamed", async () => {
  const { tf, mock, state, configure, find } = await begin(CASES.nginx_instance);
  await tf.apply();
  await mock.patch("webServers", state().id, { status: "stopped" });
  expect((await configure({ name: "renamed" }).apply()).elapsed).toBeLessThan(60_000);
  expect(await find()).toMatchObject({ name: "renamed", status: "stopped" });
});

test.each([12, 90])("a rate limit of %i s after a DELETE does not count against the wait", async (retryAfter) => {
  const { tf, mock } = await begin(CASES.dns_zone);
  await tf.apply();
  mock.when({ method: "DELETE", afterEffect: true }, () =>
    mock.fault({ kind: "rateLimit", method: "GET", retryAfter }),
  );
  expect((await tf.destroy()).elapsed).toBeGreaterThanOrEqual(retryAfter * 1000);
});

test("advice goes by a refusal's code, and not by a word in its text", async () => {
  const { tf, mock } = await begin(CASES.dns_record);
  const refusal = (status, code) => ({
    kind: "status",
    method: "POST",
    status,
    body: { code, message: "denied: policy conflict" },
  });
  await mock.fault(refusal(403, "forbidden"));
  expect(await tf.fails("apply")).not.toContain("one record of each type");
  await mock.fault(refusal(409, "conflict"));
  expect(await tf.fails("apply")).toContain("one record of each type");
});

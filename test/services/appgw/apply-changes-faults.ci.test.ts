// With apply_gateway_changes, one large edit meets a fault at each of its writes in turn. The next run must finish it.
import { expect, test } from "vitest";
import { ref } from "../../support/in-process";
import { denying } from "./set-up";
import { withGateway } from "./world";

const at = (type) => `frostmoln_appgw_${type}.it`;
const idOf = (type) => ref(`${at(type)}.id`);

function site({ gateway_id, policy_id }, security_group_id, version) {
  const pool_id = idOf("backend_pool");
  const listener_id = idOf("listener");
  const blocks = {
    [at("backend_pool")]: { name: "it", timeout_connect_ms: 1000 * version },
    [at("backend")]: { pool_id, address: `10.0.1.2${version}`, port: 80, lifecycle: { create_before_destroy: true } },
    [at("backend_authorization")]: { pool_id, backend_id: idOf("backend"), security_group_id },
    [at("listener")]: { name: "it", protocol: "http", port: 8000 + version },
    [at("route")]: { listener_id, backend_pool_id: pool_id, name: `route-${version}` },
    [at("waf_rule")]: { policy_id, rule_key: "it", kind: "builder", builder_json: denying(`/${version}`) },
    [at("waf_policy_publication")]: { policy_id, rule_revisions: { it: ref(`${at("waf_rule")}.revision`) } },
    ...(version === 1 ? { [at("health_check")]: { pool_id } } : { [at("waf_policy_attachment")]: { policy_id } }),
  };
  const parts = Object.entries(blocks).map(([address, values]) => [address, { gateway_id, ...values }]);
  return { provider: { apply_gateway_changes: true }, ...Object.fromEntries(parts) };
}

const FAULTS = {
  "Ctrl-C": ({ tf }) => tf.interrupt(),
  "a refused request": ({ mock }, { method }) => mock.fault({ method, kind: "status", status: 403 }),
  "a gateway that refuses from then on": ({ mock }) => mock.set({ appgwApplyOutcome: "failed" }),
};

/** Gives false once the edit has fewer writes than `position`. */
async function editWithFault(strike, position) {
  const world = await withGateway({ operationTime: 3000 });
  const { tf, mock, deploy } = world;
  const group = (await mock.seed("securityGroups")).id;
  await deploy(site(world, group, 1));
  const [authorization] = await mock.objects("appgwAuthorizations");

  let writes = 0;
  const stop = mock.intercept(async (request, proceed) => {
    if (request.method !== "GET" && ++writes === position) await strike(world, request);
    return proceed();
  });
  const first = await tf.configure(site(world, group, 2)).run("apply");
  stop();
  await mock.heal();
  await mock.set({ appgwApplyOutcome: "applied" });
  await tf.apply();

  const { configGeneration, configRevision, serving } = await world.gateway();
  expect({ configRevision, serving }, `write ${position}\n${first.text}`).toMatchObject({
    configRevision: configGeneration,
    serving: { routes: ["route-2"], backends: ["10.0.1.22:80"], wafVersion: 2 },
  });
  expect(await mock.objects("appgwAuthorizations")).toMatchObject([{ id: authorization.id }]);
  expect(await mock.objects("appgwHealthChecks")).toEqual([]);
  await tf.expectEmptyPlan();
  return writes >= position;
}

test.each(Object.entries(FAULTS))("an edit that meets %s is finished by the next run", async (_, strike) => {
  let position = 1;
  while (await editWithFault(strike, position)) position++;
  expect(position).toBeGreaterThan(12);
});

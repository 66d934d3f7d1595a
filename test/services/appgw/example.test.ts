import { expect, test } from "vitest";
import { cloud } from "../../support/cloud";
import { keepProviderRunning } from "../../support/terraform";
import { throwawayCertificate } from "./set-up";

keepProviderRunning();

test("the application gateway example applies, plans nothing, changes a rule and is destroyed", async () => {
  const { tf, mock } = await cloud({ cli: "modern", operationTime: 50 });
  const { chain_pem, private_key_pem } = throwawayCertificate();
  Object.assign(tf.env, { TF_VAR_chain_pem: chain_pem, TF_VAR_private_key_pem: private_key_pem });
  tf.copy("examples/application-gateway");
  const gateway = async () => (await mock.objects("applicationGateways"))[0];

  await tf.apply();
  expect(await gateway()).toMatchObject({
    publicIp: tf.output("address"),
    serving: { listeners: ["https"], routes: ["site"], backends: ["10.0.1.20:8080"], wafVersion: 1 },
  });
  expect(JSON.stringify(tf.rawState())).not.toContain("PRIVATE KEY");
  await tf.expectEmptyPlan();

  tf.env.TF_VAR_blocked_path = "/private";
  expect((await tf.apply()).text).toContain("0 added, 3 changed, 0 destroyed");
  const { configGeneration, ...rest } = await gateway();
  expect(rest).toMatchObject({ configRevision: configGeneration, serving: { wafVersion: 2 } });
  expect(JSON.stringify((await mock.objects("appgwWafPolicies"))[0].active.rules)).toContain("/private");
  await tf.expectEmptyPlan();

  await tf.destroy();
  expect(await mock.everything()).toEqual([]);
});

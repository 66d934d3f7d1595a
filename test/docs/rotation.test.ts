// The table in docs/guides/rotating-credentials.md. The estate's test rotates the S3 key through real Terraform.
import { expect, test } from "vitest";
import accessCases from "../services/access/cases";
import messagingCases from "../services/messaging/cases";
import registryCases from "../services/registry/cases";
import { inProcess, ref } from "../support/in-process";

const lifecycle = { create_before_destroy: true };

async function methodsOf(mock, rotate) {
  await mock.forgetRequests();
  await rotate();
  return (await mock.writes()).map((write) => write.split(" ")[0]);
}

test("a new API key has its policy before the old one loses it", async () => {
  const { tf, mock, deploy, signIn } = await inProcess();
  await signIn();
  const { values } = await accessCases.iam_policy_attachment.setUp(mock);
  const attachment = { ...values, attachee_type: "api_key", attachee_id: ref("frostmoln_api_key.it.id"), lifecycle };
  await deploy({ "frostmoln_api_key.it": { name: "it", lifecycle }, "frostmoln_iam_policy_attachment.it": attachment });
  const methods = await methodsOf(mock, () => tf.apply({ replace: ["frostmoln_api_key.it"] }));
  expect(methods).toEqual(["POST", "POST", "DELETE", "DELETE"]);
  await tf.expectEmptyPlan();
});

test("a new registry credential exists before the old one goes", async () => {
  const { tf, mock, deploy } = await inProcess();
  const IT = "frostmoln_container_registry_credential.it";
  await deploy({ [IT]: { ...(await registryCases.container_registry_credential.setUp(mock)).values, lifecycle } });
  expect(await methodsOf(mock, () => tf.apply({ replace: [IT] }))).toEqual(["POST", "DELETE"]);
  await tf.expectEmptyPlan();
});

test("a renamed messaging user has its permission before the old one loses it", async () => {
  const { tf, mock, deploy } = await inProcess();
  const { values } = await messagingCases.messaging_permission.setUp(mock);
  const named = (name) => ({
    "frostmoln_messaging_user.it": { instance_id: values.instance_id, name, lifecycle },
    "frostmoln_messaging_permission.it": { ...values, user: ref("frostmoln_messaging_user.it.name"), lifecycle },
  });
  await deploy(named("shop-1"));
  expect(await methodsOf(mock, () => deploy(named("shop-2")))).toEqual(["POST", "PUT", "DELETE", "DELETE"]);
  await tf.expectEmptyPlan();
});

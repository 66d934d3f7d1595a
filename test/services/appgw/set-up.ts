import { sampleCertificate } from "../../../src/mock/services/appgw/sample-certificate";

export function throwawayCertificate(host = undefined) {
  const { chainPem, privateKeyPem } = sampleCertificate(host);
  return { chain_pem: chainPem, private_key_pem: privateKeyPem };
}

export const denying = (value, operator = "@beginsWith") =>
  JSON.stringify({
    phase: 1,
    conditions: [{ variable: "REQUEST_URI", operator, value }],
    action: { type: "deny", message: "not here" },
  });

export async function seedNetwork(mock) {
  const vpc_id = (await mock.seed("vpcs")).id;
  return { vpc_id, subnet_id: (await mock.seed("subnets", { vpcId: vpc_id, cidrBlock: "10.0.1.0/24" })).id };
}

/** A gateway with a pool, a listener and a policy. It has had a config apply, so dry runs end. */
export async function seedGateway(mock) {
  const { vpc_id, subnet_id } = await seedNetwork(mock);
  const gatewayId = (await mock.seed("applicationGateways", { vpcId: vpc_id, subnetId: subnet_id })).id;
  const part = async (kind, body = {}) => (await mock.seed(kind, { gatewayId, ...body })).id;
  const ids = {
    gateway_id: gatewayId,
    pool_id: await part("appgwBackendPools"),
    listener_id: await part("appgwListeners"),
    policy_id: await part("appgwWafPolicies"),
  };
  const { configGeneration } = await mock.object("applicationGateways", gatewayId);
  await mock.patch("applicationGateways", gatewayId, { configRevision: configGeneration, configStatus: "applied" });
  return { ...ids, vpc_id, subnet_id, part };
}

import { X509Certificate } from "node:crypto";
import { expect, test } from "vitest";
import { sampleCertificate } from "../../src/mock/services/appgw/sample-certificate";
import { session } from "./session";

const CIDRS = ["10.0.0.5/24", "2001:0DB8:0:0::/64"];
const RESPELT_CIDRS = ["2001:db8::/64", "10.0.0.0/24"];

test("records come back in other spellings, and the control routes show what is stored", async () => {
  const { seed, get } = await session({ respell: true });
  const { id: zoneId } = await seed("dnsZones");
  const long = `${"a".repeat(254)}ö"`;
  const rows = [
    ["AAAA", ["2001:0DB8:0:0:0:0:0:1", "2001:db8::2"], ["2001:db8::2", "2001:db8::1"]],
    ["MX", ["0 .", "10 Mail.Example.com"], ["10 mail.example.com.", "0 ."]],
    ["CNAME", ["WWW"], ["www"]],
    ["TXT", ["Short.Text", long], [`"${"a".repeat(254)}" "ö\\""`, "Short.Text"]],
  ];
  for (const [type, records] of rows)
    expect((await seed("dnsRecords", { zoneId, name: type, type, records })).records).toEqual(records);
  const listed = (await get(`/dns/zones/${zoneId}/records`)).records;
  expect(listed.map(({ records }) => records)).toEqual(rows.map(([, , shown]) => shown));
});

test("each service respells what keeps its meaning, and keeps an order that matters", async () => {
  const { seed, get, stack, set } = await session();
  const { vpc, subnet, group } = await stack();
  const place = { vpcId: vpc.id, subnetId: subnet.id };
  const at = async (path, kind, fields) => `${path}/${(await seed(kind, fields)).id}`;
  const { id: loadBalancerId } = await seed("loadBalancers", place);
  const { id: gatewayId } = await seed("applicationGateways", place);
  const { id: instanceId } = await seed("webServers");
  const G = `/application-gateways/${gatewayId}`;
  const rule = { access: "allow", operations: ["compute:*", "network:*"], targets: ["*"] };
  const constraints = { ipInRange: { "frn:sourceIp": CIDRS } };
  const document = {
    schemaVersion: "1",
    rules: [
      { ...rule, name: "a", constraints },
      { ...rule, name: "b" },
    ],
  };
  const tags = { host: "A.example", address: "0::1" };
  await seed("securityGroupRules", {
    securityGroupId: group.id,
    direction: "ingress",
    protocol: "any",
    remoteIpPrefix: CIDRS[1],
  });
  await seed("sshKeys", { name: "me", publicKey: "ssh-ed25519 AAAA my key" });
  await seed("webDomains", { instanceId, domainName: "WWW.example.com" });
  await seed("buckets", { name: "data" });
  await seed("bucketLifecycleConfigurations", {
    bucket: "data",
    rules: ["a", "b"].map((id) => ({ id, enabled: true, expirationDays: 1 })),
  });
  const taints = ["a", "b"].map((key) => ({ key, effect: "PreferNoSchedule" }));
  const cluster = await at("/kubernetes-clusters", "kubernetesClusters", {
    ...place,
    initialNodePool: { flavorId: "k8s.gp1.medium", nodeCount: 1, taints },
  });
  const expected = {
    [`/security-groups/${group.id}`]: { rules: [{ remoteCidr: RESPELT_CIDRS[0] }, {}, {}] },
    [await at("/subnets", "subnets", {
      vpcId: vpc.id,
      cidrBlock: "10.0.2.0/24",
      dnsNameservers: ["2001:db8:0::1", "192.0.2.1"],
    })]: { dnsServers: ["2001:db8::1", "192.0.2.1"] },
    "/sshkeys/me": { publicKey: "ssh-ed25519  AAAA my key\n" },
    [await at(`/load-balancers/${loadBalancerId}/listeners`, "lbListeners", {
      loadBalancerId,
      allowedCidrs: CIDRS,
      tags,
    })]: { allowedCidrs: RESPELT_CIDRS, tags },
    [await at(`${G}/listeners`, "appgwListeners", { gatewayId, deniedCidrs: CIDRS, tags })]: {
      deniedCidrs: RESPELT_CIDRS,
      tags,
    },
    [await at("/iam/policies", "iamPolicies", { document })]: {
      document: {
        rules: [
          {
            name: "a",
            operations: ["network:*", "compute:*"],
            constraints: { ipInRange: { "frn:sourceIp": RESPELT_CIDRS } },
          },
          { name: "b" },
        ],
      },
    },
    "/buckets/data/lifecycle": { rules: [{ id: "b" }, { id: "a" }] },
    "/buckets/data/cors": { rules: [{ allowedMethods: ["HEAD", "DELETE", "POST", "PUT", "GET"] }] },
    [await at("/databases", "databases", { typeVersion: "16" })]: { typeVersion: "16.4" },
    [await at("/caches", "caches", { typeVersion: "7.4" })]: { typeVersion: "7.4.4" },
    [await at("/messaging", "messagingInstances")]: { typeVersion: "2.3.4" },
    [`/webservers/${instanceId}/domains`]: { domains: [{ domainName: "www.example.com." }] },
    [`${cluster}/node-pools`]: { nodePools: [{ taints: taints.toReversed() }] },
    [await at("/launch-templates", "launchTemplates", { vpcId: vpc.id, sshKeyIds: ["a", "b"] })]: {
      sshKeyIds: ["b", "a"],
    },
  };
  for (const [path, shown] of Object.entries(expected)) expect(await get(path), path).not.toMatchObject(shown);
  const { chainPem } = sampleCertificate();
  const pool = await at(`${G}/backend-pools`, "appgwBackendPools", { gatewayId, tlsCaCertificate: chainPem });

  await set({ respell: true });
  for (const [path, shown] of Object.entries(expected)) expect(await get(path), path).toMatchObject(shown);
  const { tlsCaCertificate } = await get(pool);
  expect(tlsCaCertificate).not.toBe(chainPem);
  expect(new X509Certificate(tlsCaCertificate).toString()).toBe(chainPem);
});

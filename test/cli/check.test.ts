import { execFile } from "node:child_process";
import { expect, onTestFinished, test } from "vitest";
import { CASES } from "../suite/cases";
import { cloud } from "../support/cloud";
import { temporaryFiles, userLogin } from "../support/in-process/files";
import { providerExecutable } from "../support/terraform";

function check(env, ...args) {
  return new Promise((resolve) => {
    execFile(providerExecutable(), ["check", ...args], { env }, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, stderr }),
    );
  });
}

const rowsOf = ({ stdout }) => Object.fromEntries(JSON.parse(stdout).types.map(({ type, ...row }) => [type, row]));

test("check passes on a tenant that holds every type, with GETs only, and prints nothing of the account", async () => {
  const { tf, mock } = await cloud({ cli: "modern", appgwHeaderValues: true });
  const { file, remove } = temporaryFiles();
  onTestFinished(remove);
  const resource = {};
  for (const { type, setUp } of Object.values(CASES)) resource[type] = { it: (await setUp(mock, { file })).values };
  const provider = await userLogin(mock, file);
  Object.assign(tf.env, { FROSTMOLN_API_KEY: "", FROSTMOLN_CLI_CONFIG: provider.cli_config_path });
  tf.write("main.tf.json", JSON.stringify({ resource }).replace(/([$%])\{/g, "$1$1{"));
  await tf.apply();

  await mock.forgetRequests();
  const result = await check(tf.env, "--json");
  const rows = rowsOf(result);
  const secret = { verdict: "nothing to look at", details: ["skipped, since its replies may hold a secret"] };
  expect(Object.fromEntries(Object.entries(rows).filter(([, { verdict }]) => verdict !== "fits"))).toEqual({
    frostmoln_appgw_route: secret,
    frostmoln_launch_template: secret,
    frostmoln_secret: secret,
    frostmoln_webserver_deployment: { verdict: "nothing to look at", details: ["the API has no list of deploys"] },
  });
  expect(result.code).toBe(0);
  expect(Object.keys(rows).filter((type) => !type.startsWith("data."))).toEqual(Object.keys(resource).sort());
  expect(result.stderr).toMatch(
    new RegExp(`login from the fm CLI file.*${mock.endpoint}.*${mock.tenantId}.*\\[1/`, "s"),
  );

  const requests = await mock.requests();
  expect(requests.filter(({ method }) => method !== "GET")).toEqual([]);
  const withSecrets = /\/(secrets|launch-templates|kubeconfig)\b|\/(users|listeners)\/.*\/(credentials|routes)\b/;
  expect(requests.filter(({ path }) => withSecrets.test(path))).toEqual([]);
  expect(result.stdout).not.toMatch(/_[1-9A-HJ-NP-Za-km-z]{22}|127\.0\.0\.1/);
});

test("check finds a renamed, a retyped and a missing field, and tells a refusal from an empty list", async () => {
  const { tf, mock } = await cloud();
  const answer = (path, body) => ({ method: "GET", path, kind: "status", status: 200, body, times: "always" });
  const { cidrBlock, ...vpc } = await mock.seed("vpcs", { name: "private-name" });
  const volume = await mock.seed("volumes");
  const { email, ...zone } = await mock.seed("dnsZones", { name: "private.example." });
  await mock.fault(
    answer(`/vpcs/${vpc.id}$`, { ...vpc, cidr_block: cidrBlock }),
    answer("/volumes$", { volumes: [{ ...volume, size: "ten" }] }),
    answer(`/dns/zones/${zone.id}$`, zone),
    answer("/public-ips$", { addresses: [] }),
    answer("/tag-colors$", { organizationId: 7 }),
    { path: "/security-groups$", kind: "status", status: 403, times: "always" },
  );
  const result = await check(tf.env, "--json");
  expect(result.code).toBe(1);
  expect(rowsOf(result)).toMatchObject({
    frostmoln_vpc: { verdict: "differs", details: ["cidrBlock is missing, and may now be cidr_block"] },
    frostmoln_volume: { verdict: "differs", details: ["volumes[].size is missing or has another type"] },
    frostmoln_dns_zone: { verdict: "differs", details: ["email is missing"] },
    frostmoln_public_ip: { verdict: "differs", details: ["the list's publicIps is missing, and may now be addresses"] },
    frostmoln_public_ip_association: { verdict: "differs" },
    frostmoln_tag_color: { verdict: "differs", details: ["organizationId is missing or has another type"] },
    frostmoln_security_group: { verdict: "not permitted" },
    frostmoln_instance: { verdict: "nothing to look at" },
    "data.frostmoln_flavors": { verdict: "fits" },
  });

  const { stdout } = await check(tf.env);
  expect(stdout).toMatch(/^frostmoln_dns_zone +differs: email is missing$/m);
  expect(stdout).not.toContain("private");
  expect(await check({ ...tf.env, FROSTMOLN_API_KEY: "fmk_wrong" })).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringContaining("FROSTMOLN_API_KEY was rejected"),
  });
});

test("check gives no all-clear for an object that cannot be read, or when it could compare nothing", async () => {
  const { tf, mock } = await cloud();
  const always = { method: "GET", kind: "status", times: "always" };
  const subnet = await mock.seed("subnets", { vpcId: (await mock.seed("vpcs")).id, cidrBlock: "10.0.1.0/24" });
  await mock.fault(
    { ...always, path: "/instances$", status: 200, body: { instances: [{ id: 7 }] } },
    { ...always, path: `/subnets/${subnet.id}$`, status: 409, body: { code: "conflict" } },
  );
  const unreadable = { verdict: "differs", details: ["an object is listed, but cannot be read"] };
  const result = await check(tf.env, "--json");
  expect(rowsOf(result)).toMatchObject({ frostmoln_instance: unreadable, frostmoln_subnet: unreadable });
  expect(result.code).toBe(1);

  await mock.heal();
  await mock.fault({ ...always, path: "/tenants/", status: 403 });
  const refused = await check(tf.env, "--json");
  expect(Object.values(rowsOf(refused)).map(({ verdict }) => verdict)).not.toContain("differs");
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining("No object could be compared") });
});

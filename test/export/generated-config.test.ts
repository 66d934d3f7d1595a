// The configuration that Terraform asks the provider for, after `terraform query` or an import block.
import { expect, test } from "vitest";
import { frostmoln } from "../../src/provider";
import { CASES } from "../suite/cases";
import { begin, forEveryTypeInCi } from "../suite/subject";
import { inProcess, seedNetwork, UBUNTU } from "../support/in-process";
import { handlersFor } from "../support/in-process/provider-process";
import { decode, encode } from "../support/in-process/values";

async function generated(tf, typeName, state) {
  const { config } = await handlersFor(frostmoln)().GenerateResourceConfig({ typeName, state: encode(state) });
  return decode(tf.schemas.resource[typeName], config, typeName);
}

forEveryTypeInCi(
  "generated configuration imports it with no change",
  async (typeCase) => {
    const { tf, address, state, values } = await begin(typeCase);
    const { type } = typeCase;
    await tf.apply();
    const { identity } = tf.instances()[address];
    const filters = Object.entries(tf.schemas.list[type]?.attributes ?? {}).filter(([, { required }]) => required);
    const parents = Object.fromEntries(filters.map(([name]) => [name, values[name] ?? state()[name]]));
    const listed = type in tf.schemas.list ? await tf.list(type, parents) : [];
    tf.forget(address);
    const { saved } = await tf.plan({ import: { [address]: identity } });

    const own = listed.filter((one) => JSON.stringify(one.identity) === JSON.stringify(identity));
    for (const { attributes } of [saved.state[address], ...own]) {
      tf.configure({ [address]: await generated(tf, type, attributes) });
      await tf.expectEmptyPlan({ import: { [address]: identity } });
    }
  },
  ({ importId }) => importId,
);

test("it has neither the versioning of a new bucket nor the tls_enabled of a web server", async () => {
  const { tf, mock, deploy } = await inProcess();
  const { vpc_id, subnet_id } = (await seedNetwork(mock)).placement;
  const server = { name: "site", version: "1.31", flavor_id: "web.co1.small", storage_gb: 10, vpc_id, subnet_id };
  await deploy({ "frostmoln_bucket.it": { name: "files" }, "frostmoln_nginx_instance.it": server });
  for (const [type, name] of Object.entries({
    frostmoln_bucket: "versioning",
    frostmoln_nginx_instance: "tls_enabled",
  })) {
    expect(tf.attributes(`${type}.it`)[name]).toBeTruthy();
    expect((await generated(tf, type, tf.attributes(`${type}.it`)))[name]).toBeNull();
  }
});

test.each([
  ["appgw_certificate", { private_key_pem: null }, "The private key is missing"],
  ["appgw_certificate", { chain_pem: "" }, "Invalid chain_pem"],
  ["appgw_route", { request_headers_set: { "X-Token": "" } }, "1 to 1024 bytes"],
])("what an import of a %s lacks, %j, fails the plan of a new one and of a change", async (name, lacking, message) => {
  const { configure } = await begin(CASES[name]);
  expect(await configure(lacking).fails("plan")).toContain(message);
  await configure().apply();
  expect(await configure(lacking).fails("plan")).toContain(message);
});

test("a query of a tenant with no registry is empty", async () => {
  const { tf } = await inProcess();
  expect(await tf.list("frostmoln_container_registry_cache")).toEqual([]);
  expect(await tf.list("frostmoln_container_registry_credential")).toEqual([]);
});

const WEB = "frostmoln_instance.web";
const web = (values = {}) => ({ [WEB]: { name: "web", flavor_id: "gp1.small", image_id: UBUNTU, ...values } });

test("an imported instance keeps what the configuration leaves out, until that changes it", async () => {
  const { tf, mock, deploy } = await inProcess();
  const { placement, other, seedInstance } = await seedNetwork(mock);
  const { id } = await seedInstance({ name: "web" });
  const groups = async () => (await mock.object("instances", id)).securityGroupIds;
  expect((await deploy(web(), { import: { [WEB]: id } })).actions).toEqual({});
  await deploy(web({ name: "renamed" }));
  expect(tf.attributes(WEB)).toMatchObject({ id, ...placement });
  expect(await groups()).toEqual(placement.security_groups);

  const replacing = await tf.configure(web({ user_data: "#!/bin/sh\n" })).plan();
  expect(replacing.text).toContain("will be recreated without its vpc_id, subnet_id, security_groups");
  tf.configure(web({ user_data: "#!/bin/sh\n", subnet_id: placement.subnet_id }));
  expect(await tf.fails("plan")).toContain("needs a security group");

  await deploy(web({ security_groups: [other.id] }));
  await deploy(web());
  expect(await groups()).toEqual([]);
});

test("an import reads only what all of an instance's ports share", async () => {
  const { tf, mock, deploy } = await inProcess();
  const { vpc, other, seedInstance } = await seedNetwork(mock);
  const { id } = await seedInstance({ name: "web" });
  const second = await mock.seed("subnets", { vpcId: vpc.id, cidrBlock: "10.0.2.0/24" });
  await mock.control("POST", `/objects/instances/${id}/ports`, { subnetId: second.id, securityGroupIds: [other.id] });
  await deploy(web(), { import: { [WEB]: id } });
  expect(tf.attributes(WEB)).toMatchObject({ vpc_id: vpc.id, subnet_id: null, security_groups: null });
});

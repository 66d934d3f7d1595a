import { expect, test } from "vitest";
import { cloud, instance, providerBlock, seedNetwork, WEB } from "../../support/cloud";
import { keepProviderRunning } from "../../support/terraform";

keepProviderRunning();

const INSTALLS = "#cloud-config\npackages:\n  - nginx-secret-build\n";
const BASE64 = Buffer.from(INSTALLS).toString("base64");
const STRICT = providerBlock("strict_user_data = true");

test("rule 15: a mistake warns when a machine is about to be made, and never holds up one that runs", async () => {
  const { tf, deploy } = await cloud();
  const secret = instance({ user_data_wo: BASE64, user_data_wo_version: "1" }, "", "frostmoln_instance.secret");
  tf.configure(instance({ user_data: BASE64 }) + secret);
  const { warnings } = await tf.plan();
  expect(warnings.sort()).toEqual([
    expect.stringMatching(/base64.*user_data: /is),
    expect.stringMatching(/base64.*user_data_wo: /is),
  ]);
  expect(warnings.join()).not.toContain(BASE64.slice(0, 24));

  await deploy(instance({ user_data: BASE64 }));
  const renamed = await deploy(STRICT, instance({ name: "renamed", user_data: BASE64 }));
  expect(renamed.text).not.toMatch(/base64/i);

  const misspelt = instance({ user_data: "#cloud-config\n\nrun_cmd:\n  - ls\n" });
  tf.configure(misspelt);
  expect(await tf.plan()).toEqual({
    actions: { [WEB]: "replace" },
    warnings: [
      expect.stringMatching(/line 3.*runcmd/is),
      expect.stringMatching(/replaces the instance.*user_data changes.*root disk/s),
    ],
  });
  tf.configure(STRICT + misspelt);
  expect(await tf.fails("apply")).toContain("runcmd");
  expect(tf.attributes(WEB).name).toBe("renamed");
});

test("strict_user_data stops a lost document and keys that reach nobody, and only warns of a doubtful value", async () => {
  const { tf } = await cloud();
  const ownUser = "#cloud-config\nusers: [{name: deploy, ssh_authorized_keys: [key]}]\n";
  tf.configure(STRICT + instance({ user_data: `${ownUser}packages: nginx\n` }));
  expect((await tf.plan()).warnings).toEqual([expect.stringContaining("`packages` is a string")]);

  tf.configure(STRICT + instance({ user_data: `${ownUser}password: 2027-02-30\n`, ssh_key_names: ["ops"] }));
  expect(await tf.fails("plan")).toMatch(/^(?=.*cannot read a value)(?=.*SSH keys reach no user)/s);
});

test("Ignition JSON warns when it meets the platform's merge, and when it lands on a cloud-init image", async () => {
  const { tf, deploy } = await cloud();
  const user_data = '{"ignition":{"version":"3.4.0"}}';
  tf.configure(instance({ user_data, instance_access: true }));
  expect((await tf.plan()).warnings).toEqual([expect.stringContaining("meets the platform's merge")]);
  expect((await deploy(instance({ user_data }))).text).toContain("Ignition JSON is given to a cloud-init image");
});

test("rule 16: a first boot that needs the network warns unless the VPC has a gateway", async () => {
  const { mock, deploy } = await cloud();
  const { placement, vpc } = await seedNetwork(mock);
  const first = await deploy(STRICT, instance({ ...placement, user_data: INSTALLS }));
  expect(first.text).toContain("The user data needs the network, and the VPC has no gateway");
  expect(first.text).not.toContain("nginx-secret-build");

  await mock.seed("gateways", { vpcId: vpc.id });
  const second = await deploy(STRICT, instance({ ...placement, user_data: `${INSTALLS}  - curl\n` }));
  expect(second.text).toContain("1 added");
  expect(second.text).not.toContain("needs the network");
});

// One fault of each kind through real Terraform.
import { expect, test } from "vitest";
import { cloud, expression, instance, providerBlock, resource } from "../support/cloud";
import { seedManaged } from "../support/managed";
import { keepProviderRunning } from "../support/terraform";

keepProviderRunning();

const [VOLUME, SECRET, BUCKET] = ["volume", "secret", "bucket"].map((type) => `frostmoln_${type}.it`);
const volume = (values = {}) => resource(VOLUME, { name: "it", size_gb: 20, ...values });

test("a volume's data goes only with consent, and never for a create that would fail", async () => {
  const { tf, mock, deploy } = await cloud();
  await deploy(volume({ deletion_protection: true }));
  const { id } = tf.attributes(VOLUME);
  expect(await tf.fails("plan", `-replace=${VOLUME}`)).toContain("is protected, and cannot be replaced");
  tf.configure("");
  expect(await tf.fails("plan")).toContain("is protected, and cannot be destroyed");
  await deploy(volume());

  const snapshot = await mock.seed("snapshots", { volumeId: id });
  tf.configure(volume({ snapshot_id: snapshot.id, size_gb: 30, allow_data_loss: true }));
  expect(await tf.fails("apply")).toContain(`This plan deletes ${id}`);
  await mock.remove("snapshots", snapshot.id);
  tf.configure(volume({ encrypted: true }));
  expect(await tf.fails("apply")).toMatch(/encrypted changes.*all the data on it.*set allow_data_loss = true/);
  tf.configure(volume());
  expect((await tf.apply(`-replace=${VOLUME}`)).text).toContain("That loses all the data on it");

  tf.configure(volume({ size_gb: 10 }));
  expect(await tf.fails("plan")).toMatch(/cannot shrink.*terraform destroy -refresh=false/);
  await tf.destroy("-refresh=false");
  expect(await mock.objects("volumes")).toEqual([]);
});

test("a tag on a secret replaces no machine, and a value that is not known yet no bucket", async () => {
  const { tf, deploy } = await cloud();
  const stack = (turn) => [
    resource(SECRET, { name: "token", secret_value: "a", tags: { turn } }),
    instance({ user_data: expression(`"#!/bin/sh\\n# \${${SECRET}.current_version}\\n"`) }),
    resource("terraform_data.class", { input: "STANDARD", triggers_replace: turn }),
    resource(BUCKET, { name: "data", storage_class: expression("terraform_data.class.output") }),
  ];
  await deploy(...stack("1"));
  const { text } = await deploy(...stack("2"));
  expect(text).toContain("1 added, 1 changed, 1 destroyed");
  expect(text).not.toMatch(/frostmoln_\S+: Destroying/);
  expect(tf.attributes(SECRET).tags).toEqual({ turn: "2" });
});

test("another tenant's key deletes nothing, and a dropped argument is an error", async () => {
  const { tf, mock, deploy } = await cloud();
  const other = await mock.otherTenant();
  await other.seed("buckets", { name: "data" });
  const bucket = resource(BUCKET, { name: "data" });
  await deploy(bucket);
  tf.configure(bucket + providerBlock(`api_key = "${other.apiKey}"`));
  expect(await tf.fails("destroy")).toMatch(new RegExp(`${mock.tenantId}.*${other.tenantId}`));
  expect([tf.attributes(BUCKET).name, (await other.objects("buckets")).length]).toEqual(["data", 1]);

  await mock.set({ dropKeys: ["description"] });
  tf.configure(
    bucket +
      resource(
        "frostmoln_vpc.it",
        { name: "it", cidr: "10.0.0.0/16", description: "words" },
        'timeouts {\ncreate = "1s"\n}',
      ),
  );
  expect(await tf.fails("apply")).toContain("It differs in description");
});

test("terraform import stores no password that the configuration forbids", async () => {
  const { tf, mock } = await cloud();
  const { id: instance_id } = await seedManaged(mock, "messagingInstances");
  const { password } = await mock.seed("messagingUsers", { instanceId: instance_id, name: "app" });
  tf.configure(resource("frostmoln_messaging_user.it", { instance_id, name: "app", store_password: false }));
  await tf.ok("import", "frostmoln_messaging_user.it", `${instance_id}/app`);
  expect(tf.stateText()).toContain(instance_id);
  expect(tf.stateText()).not.toContain(password);
});

// The numbered promises of docs/guides/instance.md. Tags, user data checks and faults have files of their own.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { unzipSync } from "fflate";
import { expect, test } from "vitest";
import { cloud, DEBIAN, expression, instance, PUBLIC_KEY, seedNetwork, timeouts, WEB } from "../../support/cloud";
import { keepProviderRunning } from "../../support/terraform";

keepProviderRunning();

const SCRIPT = "#!/bin/sh\necho hello\n";
const sha256 = (text) => createHash("sha256").update(text).digest("hex");
const importing = (id) => `import {\nto = ${WEB}\nid = "${id}"\n}`;

test("rules 1 to 4: the platform's zone and addresses cause no diff, and outside changes are drift", async () => {
  const { tf, mock, deploy } = await cloud();
  const { placement } = await seedNetwork(mock);
  await deploy(instance(placement));
  const { id, zone, private_ip, public_ip } = tf.attributes(WEB);
  expect({ zone, public_ip }).toEqual({ zone: "falkenberg", public_ip: null });
  expect(private_ip).toMatch(/^10\.0\.1\./);

  const address = await mock.seed("publicIps", { instanceId: id });
  expect((await tf.apply()).text).toContain("0 added, 0 changed, 0 destroyed");
  expect(tf.attributes(WEB).public_ip).toBe(address.publicIpAddress);

  await mock.patch("instances", id, { name: "renamed", flavorId: "gp1.large" });
  await tf.apply();
  expect(await mock.object("instances", id)).toMatchObject({
    name: "web",
    flavorId: "gp1.small",
    publicIps: [address.publicIpAddress],
  });

  await mock.remove("instances", id);
  expect((await tf.plan()).actions).toEqual({ [WEB]: "create" });
});

test("each create-only argument replaces, and going between null and empty does not (rules 11 and 14)", async () => {
  const { tf, mock, deploy } = await cloud();
  const { vpc, subnet, group } = await seedNetwork(mock);
  await mock.seed("sshKeys", { name: "me", publicKey: PUBLIC_KEY });
  const edits = {
    image: { image_id: DEBIAN },
    zone: { zone: "mock-b" },
    vpc: { vpc_id: vpc.id },
    subnet: { subnet_id: subnet.id, security_groups: [group.id] },
    keys: { ssh_key_names: ["me"] },
    access: { instance_access: true },
    data: { user_data: SCRIPT },
    password: { console_password: "password" },
    data_wo: { user_data_wo: SCRIPT, user_data_wo_version: "" },
    password_wo: { console_password_wo: "password", console_password_wo_version: "1" },
  };
  const at = (name) => `frostmoln_instance.${name}`;
  await deploy(instance(), ...Object.keys(edits).map((name) => instance({ name }, "", at(name))));
  expect(tf.attributes(WEB).user_data_hash).toBeNull();

  const blanks = instance({ ssh_key_names: [], user_data: "", console_password: "", instance_access: false });
  tf.configure(
    [blanks, ...Object.entries(edits).map(([name, edit]) => instance({ name, ...edit }, "", at(name)))].join("\n"),
  );
  const replaced = Object.keys(edits).map((name) => [at(name), "replace"]);
  expect((await tf.plan()).actions).toEqual({ [WEB]: "update", ...Object.fromEntries(replaced) });

  await mock.forgetRequests();
  await tf.apply(`-target=${WEB}`);
  expect(await mock.writes()).toEqual([]);
  expect(tf.attributes(WEB).user_data_hash).toBe(sha256(""));

  tf.configure(instance({ instance_access: true }));
  await tf.apply();
  tf.configure(instance({ instance_access: false }));
  expect((await tf.plan()).actions).toEqual({ [WEB]: "replace" });
});

test("an answer that lacks the zone or the image replaces nothing", async () => {
  const { tf, mock, deploy } = await cloud();
  await deploy(instance({ zone: "mock-b" }));
  const { id } = tf.attributes(WEB);
  await mock.fault({
    method: "GET",
    path: `/instances/${id}$`,
    kind: "status",
    status: 200,
    body: { id, name: "web" },
  });
  await tf.expectEmptyPlan();
});

test("rule 5: an import adopts what the platform confirms, and explains what it cannot", async () => {
  const { tf, mock, deploy } = await cloud();
  const { placement, group, seedInstance } = await seedNetwork(mock);
  await mock.seed("sshKeys", { name: "me", publicKey: PUBLIC_KEY });
  const { id } = await seedInstance({ name: "web", sshKeyIds: ["me"] });
  await deploy(instance(), importing(id));
  expect(tf.attributes(WEB)).toMatchObject({ ...placement, ssh_key_names: ["me"] });
  expect((await mock.object("instances", id)).securityGroupIds).toEqual([group.id]);

  const planFor = (values, extra = "") => {
    tf.configure(instance(values, extra));
    return tf.plan();
  };
  const elsewhere = await mock.seed("vpcs", { name: "elsewhere" });
  expect((await planFor({ vpc_id: elsewhere.id })).actions).toEqual({ [WEB]: "replace" });
  await mock.seed("sshKeys", { name: "other", publicKey: PUBLIC_KEY });
  expect((await planFor({ ssh_key_names: ["other"] })).actions).toEqual({ [WEB]: "replace" });

  const unreadable = await planFor({ user_data: SCRIPT, instance_access: true });
  expect(unreadable.actions).toEqual({ [WEB]: "replace" });
  expect(unreadable.warnings).toEqual([
    expect.stringContaining("ignore_changes = [instance_access, user_data]"),
    expect.stringContaining("recreated without its vpc_id, subnet_id, ssh_key_names, security_groups"),
    expect.stringContaining("That loses its root disk"),
  ]);
  const kept = await planFor(
    { user_data: SCRIPT, instance_access: true },
    "lifecycle {\nignore_changes = [instance_access, user_data]\n}",
  );
  expect(kept).toEqual({ actions: {}, warnings: [] });

  const adopted = await deploy(instance({ ...placement, ssh_key_names: ["me", "second"] }));
  expect(adopted.text).toContain("Only part of ssh_key_names can be confirmed");
  expect(tf.attributes(WEB)).toMatchObject({ id, ...placement });
  expect(await tf.plan()).toEqual({ actions: {}, warnings: [] });
});

test("rules 6 and 7: a resize keeps the machine and its power state", async () => {
  const { tf, mock, deploy } = await cloud({ operationTime: 20 });
  await deploy(instance());
  const { id, private_ip } = tf.attributes(WEB);
  tf.configure(instance({ flavor_id: "gp1.medium" }));
  const change = await tf.plannedChange(WEB);
  expect(change.after).toMatchObject({ id, private_ip });
  expect(Object.keys(change.after_unknown).filter((name) => change.after_unknown[name] === true)).toEqual([
    "flavor_name",
    "status",
  ]);

  await mock.forgetRequests();
  await tf.ok("apply", "saved.tfplan");
  expect(await mock.writes()).toEqual([`POST /instances/${id}/resize`]);
  expect(tf.attributes(WEB)).toMatchObject({ id, flavor_name: "gp1.medium", status: "ACTIVE" });

  await mock.set({ guestFailsToBoot: true });
  expect((await deploy(instance({ flavor_id: "gp1.large" }))).text).toContain("did not come back after its resize");
  expect(tf.attributes(WEB)).toMatchObject({ flavor_id: "gp1.large", status: "SHUTOFF" });

  await mock.set({ guestFailsToBoot: false });
  expect((await deploy(instance())).text).not.toContain("did not come back");
  expect(tf.attributes(WEB)).toMatchObject({ id, flavor_id: "gp1.small", status: "SHUTOFF" });
  await tf.expectEmptyPlan();
});

test("rule 8: a subnet without a group is refused at plan, for a create and for a replacement", async () => {
  const { tf, mock, deploy } = await cloud();
  const { placement } = await seedNetwork(mock);
  const later = 'resource "terraform_data" "later" {}';
  tf.configure(`${later}\n${instance({ subnet_id: expression("terraform_data.later.id") })}`);
  const refusal = await tf.fails("plan");
  expect(refusal).toContain("An instance in a subnet needs a security group");
  expect(refusal).toContain("also blocks terraform destroy");

  tf.configure(
    `${later}\n${instance({ ...placement, security_groups: expression('split(",", terraform_data.later.id)') })}`,
  );
  expect((await tf.plan()).actions[WEB]).toBe("create");

  await deploy(instance(placement));
  tf.configure(instance({ ...placement, security_groups: [], image_id: DEBIAN }));
  expect(await tf.fails("apply")).toContain("needs a security group");
  expect(await mock.objects("instances")).toHaveLength(1);
  await tf.destroy("-refresh=false");
});

test("rules 9 and 10: groups are replaced on all ports, and tracked only while configured and uniform", async () => {
  const { tf, mock, deploy } = await cloud();
  const { placement, group, other } = await seedNetwork(mock);
  await deploy(instance(placement));
  const { id } = tf.attributes(WEB);
  const groupsByPort = async () => (await mock.object("instances", id)).ports.map((port) => port.securityGroupIds);

  await mock.control("POST", `/objects/instances/${id}/ports`, { securityGroupIds: [other.id] });
  expect(await tf.plan()).toEqual({
    actions: {},
    warnings: [expect.stringContaining("ports have different security groups")],
  });

  await mock.patch("instances", id, { securityGroupIds: [other.id] });
  await tf.apply();
  expect(await groupsByPort()).toEqual([[group.id], [group.id]]);

  await deploy(instance({ ...placement, security_groups: undefined }));
  expect(await groupsByPort()).toEqual([[], []]);
  await mock.patch("instances", id, { securityGroupIds: [other.id] });
  await tf.expectEmptyPlan();

  await deploy(instance({ ...placement, security_groups: [] }));
  expect(await groupsByPort()).toEqual([[], []]);
  await tf.expectEmptyPlan();
});

test("rule 11: user data is sent and hashed exactly as written, a BOM and CRLF included", async () => {
  const { tf, mock, deploy } = await cloud();
  const document = `\ufeff#cloud-config\r\n${"# åäö, and long enough for every string decoder\r\n".repeat(9)}`;
  tf.write("init.yaml", document);
  await deploy(instance({ user_data: expression('file("init.yaml")'), console_password: "password" }));
  expect((await mock.objects("instances"))[0].userData).toBe(document);
  expect((await tf.apply()).text).toContain("0 added, 0 changed");
  expect(tf.attributes(WEB)).toMatchObject({
    user_data: document,
    user_data_hash: sha256(document),
    console_password: "password",
  });
});

test("rule 12: a write-only form excludes its plain form, needs its version, and is not empty", async () => {
  const { tf } = await cloud();
  const mistakes = ["user_data", "console_password"].flatMap((plain) => {
    const [secret, version] = [`${plain}_wo`, `${plain}_wo_version`];
    return [
      [{ [plain]: "hunter2", [secret]: "hunter2", [version]: "1" }, `Both ${plain} and ${secret} are set`],
      [{ [secret]: "hunter2" }, `${secret} needs ${version}`],
      [{ [version]: "1" }, `${version} needs ${secret}`],
      [{ [secret]: "", [version]: "1" }, `Invalid ${secret}`],
    ];
  });
  tf.configure(mistakes.map(([values], index) => instance(values, "", `frostmoln_instance.n${index}`)).join("\n"));
  const text = await tf.fails("validate");
  for (const [, message] of mistakes) expect(text).toContain(message);
  expect(text).not.toContain("hunter2");
});

test("rule 13: a write-only value reaches the API and nothing else", async () => {
  const { tf, mock } = await cloud();
  const variables = ["data", "password"].map((name) => `variable "${name}" {\nephemeral = true\n}`).join("\n");
  const configure = (version) =>
    tf.configure(
      `${variables}\n${instance({
        user_data_wo: expression("var.data"),
        user_data_wo_version: version,
        console_password_wo: expression("var.password"),
        console_password_wo_version: "1",
      })}`,
    );
  const secrets = { TF_VAR_data: "#!/bin/sh\necho swordfish-token\n", TF_VAR_password: "correct-horse" };
  Object.assign(tf.env, secrets, { TF_LOG: "trace" });
  configure("1");
  const runs = [await tf.ok("plan", "-out=saved.tfplan"), await tf.ok("apply", "saved.tfplan")];
  const saved = Object.values(unzipSync(readFileSync(join(tf.dir, "saved.tfplan")))).map((file) => Buffer.from(file));
  const privateState = Buffer.from(tf.instances()[WEB].private ?? "", "base64");
  const everything = [...runs.map(({ text }) => text), ...saved, tf.stateText(), privateState].join("\n");
  expect(everything).toContain("POST http://127.0.0.1");
  for (const secret of ["swordfish-token", "correct-horse", mock.apiKey, ...Object.values(secrets).map(sha256)]) {
    expect(everything).not.toContain(secret);
  }
  expect(tf.attributes(WEB).user_data_hash).toBeNull();

  Object.assign(tf.env, { TF_LOG: "", TF_VAR_data: SCRIPT });
  await tf.expectEmptyPlan();
  configure("2");
  expect((await tf.apply()).text).toContain("1 added, 0 changed, 1 destroyed");
  expect(await mock.objects("instances")).toMatchObject([{ userData: SCRIPT, consolePassword: "correct-horse" }]);
});

test("rule 19: timeouts are checked at plan, and each bounds its wait", async () => {
  const { tf, mock, deploy } = await cloud();
  tf.configure(instance({}, 'timeouts {\ncreate = "2d"\n}'));
  expect(await tf.fails("plan")).toMatch(/Invalid timeouts\.create .* create = "2d" .* is not a duration/);

  await deploy(instance({}, 'timeouts {\ncreate = "1h30m"\nupdate = "0.3s"\ndelete = "300ms"\n}'));
  await mock.fault({ kind: "holdOperation", times: "always" });
  tf.configure(instance({ flavor_id: "gp1.medium" }, timeouts("0.3s")));
  expect(await tf.fails("apply")).toContain("Timed out after 0.3s (timeouts.update)");
  await mock.settle();
  expect(await tf.fails("destroy")).toMatch(
    /Timed out after 300ms \(timeouts\.delete\)\. Operation \S+ was not seen to end/,
  );
  expect(tf.attributes(WEB).name).toBe("web");
});

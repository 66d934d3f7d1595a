import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { cloud, instance, providerBlock, resource, WEB } from "../../support/cloud";
import { startSshd } from "../../support/sshd";

test("a read-only provider plans and refreshes, and changes nothing in the API or on a host", async () => {
  const { tf, mock, deploy } = await cloud({ cli: "modern" });
  const sshd = await startSshd();
  onTestFinished(sshd.stop);
  await deploy(instance());
  const before = tf.attributes(WEB);
  await mock.forgetRequests();

  const destination = join(tf.dir, "written");
  const ssh = `ssh {\nhost = "${sshd.host}"\nport = ${sshd.port}\nuser = "${sshd.user}"\nprivate_key = file("${sshd.key.path}")\n}`;
  const changes =
    instance({ name: "renamed" }) +
    resource("frostmoln_vpc.it", { name: "it", cidr: "10.0.0.0/16" }) +
    resource("frostmoln_file.it", { destination, content: "text" }, ssh) +
    `action "frostmoln_instance_power" "stop" {\nconfig {\ninstance_id = "${before.id}"\noperation = "stop"\n}\n}\n`;
  tf.configure(providerBlock("read_only = true") + changes);
  expect((await tf.fails("apply")).match(/read_only is set, so nothing was sent/g)).toHaveLength(3);
  expect(await tf.fails("apply", "-invoke=action.frostmoln_instance_power.stop")).toContain("read_only is set");

  tf.configure(providerBlock("read_only = false") + changes);
  tf.env.FROSTMOLN_READ_ONLY = "1";
  expect(await tf.fails("destroy")).toContain("FROSTMOLN_READ_ONLY is set");
  expect(await mock.writes()).toEqual([]);
  expect(existsSync(destination)).toBe(false);
  expect(tf.attributes(WEB)).toEqual(before);

  tf.env.FROSTMOLN_READ_ONLY = "0";
  await tf.apply();
  expect(existsSync(destination)).toBe(true);
});

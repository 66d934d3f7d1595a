import { execFile } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { ROOT } from "../../scripts/paths";
import { sandboxEnvironment } from "../../scripts/sandbox";
import released from "../fixtures/released-schema.json";
import { cloud, defaultTags, resource, seedNetwork } from "../support/cloud";
import { servedSchema } from "../support/schema";
import { breaks } from "../support/schema-breaks";
import { beside, server } from "../support/sshd-session";
import { scene } from "../support/sshd-terraform";
import { providerExecutable, scratchDirectory } from "../support/terraform";

const OVER_SSH = ["frostmoln_file", "frostmoln_remote_exec"];

const builds = {};
function buildRelease(commit) {
  builds[commit] ??= build(commit);
  return builds[commit];
}

/** It needs the git history, so a shallow clone will not do. */
async function build(commit) {
  const run = promisify(execFile);
  const cwd = scratchDirectory();
  await run("git", ["archive", "--output", join(cwd, "source.tar"), commit], { cwd: ROOT });
  await run("tar", ["-xf", "source.tar"], { cwd });
  // This installs the rest of the release's lock file, at less than half the cost of all of it.
  const notForBuilding = ["@biomejs/biome", "typescript", "vitest"];
  const options = ["--ignore-scripts", "--include=dev", "--no-audit", "--no-fund", "--prefer-offline"];
  await run("npm", ["uninstall", ...options, ...notForBuilding], { cwd });
  await run(join(cwd, "node_modules/.bin/tsx"), ["scripts/build.ts"], { cwd });
  return join(cwd, "dist");
}

test("a stack that 61507ea applied plans nothing with today's build, which then destroys it", async () => {
  const { tf, mock, deploy } = await cloud({ cli: "modern" });
  const use = (directory) => sandboxEnvironment(tf.home, { "frostmoln/frostmoln": directory });

  use(await buildRelease("61507ea"));
  expect(await servedSchema(tf)).toEqual(released);
  await deploy(defaultTags({ team: "a" }), readFileSync(join(ROOT, "test/fixtures/state/api-types.tf"), "utf8"));
  const applied = tf.rawState().resources.map(({ type }) => type);
  expect([...applied, ...OVER_SSH].sort()).toEqual(Object.keys(released.resource_schemas).sort());

  use(dirname(providerExecutable()));
  await tf.expectEmptyPlan();
  await tf.destroy();
  expect(await mock.everything()).toEqual([]);
}, 600_000);

test("a load balancer and an empty restore that cc618d9 applied plan nothing, and the volume is warned of", async () => {
  const { tf, mock, deploy } = await cloud({ cli: "modern" });
  const use = (directory) => sandboxEnvironment(tf.home, { "frostmoln/frostmoln": directory });
  const { vpc, subnet } = await seedNetwork(mock);
  const snapshot = await mock.seed("snapshots", { volumeId: (await mock.seed("volumes")).id });

  use(await buildRelease("cc618d9"));
  const release = await servedSchema(tf);
  await deploy(
    resource("frostmoln_load_balancer.it", { name: "it", vpc_id: vpc.id, subnet_id: subnet.id }),
    resource("frostmoln_volume.it", { name: "it", size_gb: 10, snapshot_id: snapshot.id }),
    resource("frostmoln_redis_instance.it", {
      name: "it",
      version: "7.4",
      flavor_id: "cache.gp1.small",
      vpc_id: vpc.id,
      subnet_id: subnet.id,
    }),
  );
  expect(tf.instances()["frostmoln_load_balancer.it"].schema_version).toBe(2);

  use(dirname(providerExecutable()));
  expect(await tf.plan()).toEqual({ actions: {}, warnings: [expect.stringContaining("probably not restored")] });
  // CHANGELOG.md has the upgrade step for each of these.
  expect(breaks(release, await servedSchema(tf))).toEqual([
    "resource_schemas.frostmoln_load_balancer changed",
    "resource_schemas.frostmoln_load_balancer.flavor_id is gone",
    "data_source_schemas.frostmoln_cloudinit_config.rendered changed",
    "data_source_schemas.frostmoln_ct_config.rendered changed",
    "data_source_schemas.frostmoln_load_balancer.flavor_id is gone",
  ]);
  await tf.destroy();
}, 600_000);

test.each(["61507ea", "cc618d9"])(
  "files and commands that %s applied keep their keys, restart nothing, and are destroyed on their machine",
  async (commit) => {
    const { sshd, tf, file, exec } = await scene({ hostKeys: ["ed25519", "ecdsa"] }, { cli: "modern" });
    const jump = await server({ key: sshd.key });
    const use = (directory) => sandboxEnvironment(tf.home, { "frostmoln/frostmoln": directory });
    const ways = { direct: {}, bastion: { bastion_host: jump.host, bastion_port: jump.port } };
    const isFirstRelease = commit === "61507ea";
    if (!isFirstRelease) {
      // That release ignored these known hosts, which list another of the machine's keys than it recorded.
      const known = beside(sshd, "known", `[127.0.0.1]:${sshd.port} ${sshd.hostKeys[1].publicKey}`);
      const config = `Host web\nHostName 127.0.0.1\nPort ${sshd.port}\nProxyJump 127.0.0.1:${jump.port}\nUserKnownHostsFile ${known}`;
      ways.alias = { host: "web", port: undefined, config_file: beside(sshd, "config", config) };
    }
    const resources = Object.entries(ways).map(
      ([name, ssh]) =>
        file(name, { content: name, destination: name, ssh }) +
        exec(name, { inline: ["echo up >> log"], on_destroy: ["echo down >> log"], ssh }),
    );
    tf.configure(resources.join(""));
    use(await buildRelease(commit));
    await tf.apply();

    use(dirname(providerExecutable()));
    expect(await tf.plan()).toEqual({ actions: {}, warnings: [] });
    // The block has gained a sensitive argument since the first release. Until a refresh, Terraform calls that an update.
    const { actions } = await tf.plan("-refresh=false");
    expect(Object.values(actions)).toEqual(isFirstRelease ? Array(4).fill("update") : []);
    await tf.apply("-refresh=false");

    await tf.destroy();
    const log = () => readFileSync(join(sshd.home, "log"), "utf8");
    const expected = "up\n".repeat(resources.length) + "down\n".repeat(resources.length);
    expect([log(), existsSync(join(sshd.home, "direct"))]).toEqual([expected, false]);

    // That `rendered` has become sensitive runs nothing again.
    const rendered = 'data "frostmoln_cloudinit_config" "it" {\npart { content = "#cloud-config" }\n}\n';
    const raw = "triggers = { text = data.frostmoln_cloudinit_config.it.rendered }";
    tf.configure(rendered + exec("it", { inline: ["echo once >> log"], raw }));
    use(await buildRelease(commit));
    await tf.apply();
    use(dirname(providerExecutable()));
    const before = tf.attributes("frostmoln_remote_exec.it");
    await tf.apply();
    await tf.expectEmptyPlan();
    expect(tf.attributes("frostmoln_remote_exec.it").id).toBe(before.id);
    expect(log()).toBe(`${expected}once\n`);
  },
  600_000,
);

// Many small files on several hosts, against pyinfra.
import { deepStrictEqual, doesNotMatch, match } from "node:assert";
import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { findProgram, openSsh } from "../../scripts/tools/sshd";
import { startSshd } from "../support/sshd";
import { startLink } from "../support/sshd-link";
import { pyinfraProject } from "./pyinfra";
import { FROSTMOLN, project, race, ratioRow, seconds, times } from "./rig";

const [HOSTS, FILES_EACH, ROUND_TRIP_MS] = [5, 20, 40];
const TARGET = 2.5;

const FILES = Object.fromEntries(
  Array.from({ length: FILES_EACH }, (_, n) => [`${n}.conf`, `setting_${n} = on\n`.repeat(10)]),
);

async function startHost() {
  // pyinfra sends files over SFTP. The test server runs a subsystem as a command, so that needs the program's path.
  const sshd = await startSshd({ config: [`Subsystem sftp ${await sftpServer()}`] });
  const link = await startLink(sshd.port, ROUND_TRIP_MS);
  const directory = join(sshd.home, "conf");
  mkdirSync(directory);
  return { port: link.port, user: sshd.user, key: sshd.key.path, directory, stop: () => link.stop().then(sshd.stop) };
}

async function sftpServer() {
  const sshd = (await openSsh()).program("sshd");
  const places = ["../lib/openssh", "../libexec", "../libexec/openssh", "../lib/ssh"];
  const found = findProgram(
    "sftp-server",
    places.map((place) => join(dirname(sshd), place)),
  );
  if (!found) throw new Error(`There is no sftp-server near ${sshd}.`);
  return found;
}

const configuration = (hosts) => `${FROSTMOLN}
locals {
  hosts = ${JSON.stringify(hosts)}
  files = ${JSON.stringify(FILES)}
}
resource "frostmoln_file" "it" {
  for_each = { for pair in setproduct(range(${HOSTS}), keys(local.files)) : join("/", pair) => pair }
  content = local.files[each.value[1]]
  destination = "\${local.hosts[each.value[0]].directory}/\${each.value[1]}"
  ssh {
    host = "127.0.0.1"
    port = local.hosts[each.value[0]].port
    user = local.hosts[each.value[0]].user
    private_key_path = local.hosts[each.value[0]].key
  }
}`;

export async function hostFleet() {
  const hosts = await Promise.all(Array.from({ length: HOSTS }, startHost));
  const [ours, theirs] = [await project(configuration(hosts)), pyinfraProject(hosts, FILES)];
  /** Runs a command, after which each host must hold these files. */
  const leaving = (expected, run) => async () => {
    const result = await run();
    for (const { directory } of hosts) {
      const found = readdirSync(directory).map((name) => [name, readFileSync(join(directory, name), "utf8")]);
      deepStrictEqual(Object.fromEntries(found), expected);
    }
    return result;
  };
  async function emptyPlan() {
    const result = await ours.time("plan");
    match(result.stdout, /No changes/);
    doesNotMatch(result.stdout, /Cannot check/);
    return result;
  }
  try {
    const [apply, plan, destroy] = await race(
      3,
      leaving(FILES, () => ours.time("apply -auto-approve")),
      emptyPlan,
      leaving({}, () => ours.time("destroy -auto-approve")),
    );
    // pyinfra mostly waits for the network, so its times vary little.
    const [theirApply, theirPlan] = await race(
      1,
      leaving(FILES, () => theirs.time("-y")),
      () => theirs.time("--dry"),
    );
    const row = (work, mine, flag, baseline) => [
      work,
      seconds(mine),
      `pyinfra 3.10 with \`${flag}\`: ${seconds(baseline)}`,
      `${times(baseline / mine)} faster`,
      `${TARGET}×`,
      baseline >= TARGET * mine,
    ];
    const fleet = `${HOSTS} hosts with ${FILES_EACH} small files each, ${ROUND_TRIP_MS} ms round trip`;
    return [
      row(`\`apply\`, ${fleet}`, apply, "-y", theirApply),
      row("`plan` of the same", plan, "--dry", theirPlan),
      ratioRow("`destroy` of the same", destroy, "Our `apply`", apply, 1),
    ];
  } finally {
    for (const host of hosts) await host.stop();
  }
}

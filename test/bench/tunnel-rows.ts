import { spawn } from "node:child_process";
import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { openSsh } from "../../scripts/tools/sshd";
import { end, freePort, startSshd } from "../support/sshd";
import { FROSTMOLN, project, race, ratioRow } from "./rig";

const MIB = 256;
const sha256 = () => createHash("sha256");

/** Seconds to fetch the service's bytes through a port. They are checked after the clock has stopped. */
const fetchFrom = (port, digest) => async () => {
  const started = performance.now();
  const chunks = await connect(port, "127.0.0.1").toArray();
  const elapsed = (performance.now() - started) / 1000;
  if (chunks.reduce((hash, chunk) => hash.update(chunk), sha256()).digest("hex") !== digest) {
    throw new Error("The bytes changed in the tunnel.");
  }
  return { seconds: elapsed };
};

async function until(isReady) {
  for (const deadline = Date.now() + 60_000; !isReady(); await sleep(50)) {
    if (Date.now() > deadline) throw new Error("A tunnel did not open.");
  }
}

export async function tunnel() {
  const bytes = randomBytes(MIB * 2 ** 20);
  const service = createServer((socket) => socket.on("error", () => {}).end(bytes));
  await once(service.listen(0, "127.0.0.1"), "listening");
  const remotePort = service.address().port;
  const [sshd, ssh, ourPort, theirPort] = await Promise.all([startSshd(), openSsh(), freePort(), freePort()]);
  const [opened, knownHosts] = [join(sshd.directory, "opened"), join(sshd.directory, "known_hosts")];
  writeFileSync(knownHosts, `* ${sshd.hostKeys[0].publicKey}`);

  // The provisioner holds the tunnel open until its file is removed.
  const ours = await project(`${FROSTMOLN}
    ephemeral "frostmoln_tunnel" "it" {
      remote_host = "127.0.0.1"
      remote_port = ${remotePort}
      local_port  = ${ourPort}
      ssh {
        host             = "${sshd.host}"
        port             = ${sshd.port}
        user             = "${sshd.user}"
        private_key_path = "${sshd.key.path}"
        known_hosts_file = "${knownHosts}"
      }
    }
    resource "terraform_data" "user" {
      provisioner "local-exec" {
        command = "echo \${ephemeral.frostmoln_tunnel.it.local_port} > ${opened}; while [ -f ${opened} ]; do sleep 0.5; done"
      }
    }`);
  const applying = ours.time("apply -auto-approve");
  const options = `-v -N -F none -o BatchMode=yes -o UserKnownHostsFile=${knownHosts} -c aes128-gcm@openssh.com`;
  const route = `-L 127.0.0.1:${theirPort}:127.0.0.1:${remotePort} -i ${sshd.key.path} -p ${sshd.port} -l ${sshd.user} ${sshd.host}`;
  const theirs = spawn(ssh.program("ssh"), `${options} ${route}`.split(" "), { env: ssh.env });
  let log = "";
  theirs.stderr.on("data", (chunk) => {
    log += chunk;
  });
  try {
    await until(() => existsSync(opened) && log.includes("Entering interactive session"));
    const digest = sha256().update(bytes).digest("hex");
    const [mine, baseline] = await race(5, fetchFrom(ourPort, digest), fetchFrom(theirPort, digest));
    const work = `${MIB} MiB from a service through \`frostmoln_tunnel\`, on loopback`;
    return [ratioRow(work, mine, "`ssh -L`", baseline, 1.5)];
  } finally {
    rmSync(opened, { force: true });
    await Promise.allSettled([applying, end(theirs)]);
    service.close();
    await sshd.stop();
  }
}

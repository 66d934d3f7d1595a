import { execFileSync, spawn } from "node:child_process";
import { chownSync, existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { end, freePort } from "../../support/sshd";
import { login, scene, sshBlock } from "../../support/sshd-terraform";

const VERSIONS = "/usr/lib/postgresql";
/** PostgreSQL refuses to run as root. */
const NOBODY = { uid: 65_534, gid: 65_534, cwd: "/" };

async function startPostgres(data) {
  if (!existsSync(VERSIONS)) throw new Error("PostgreSQL is missing. Run .ci/install-ssh-tools as root.");
  const program = (name) => join(VERSIONS, readdirSync(VERSIONS)[0], "bin", name);
  mkdirSync(data);
  chownSync(data, NOBODY.uid, NOBODY.gid);
  execFileSync(program("initdb"), ["--no-sync", "--no-locale", "--auth=trust", "--username=app", data], NOBODY);
  const port = await freePort();
  const postgres = spawn(program("postgres"), ["-D", data, "-h", "127.0.0.1", "-p", `${port}`, "-k", ""], NOBODY);
  onTestFinished(() => end(postgres));
  let log = "";
  postgres.stderr.on("data", (chunk) => {
    log += chunk;
  });
  await expect.poll(() => log, { timeout: 60_000 }).toContain("ready to accept connections");
  return { port, psql: program("psql") };
}

test("PostgreSQL answers eight clients at once through the tunnel", async () => {
  const { sshd, tf } = await scene();
  const { port, psql } = await startPostgres(join(sshd.directory, "data"));
  const { host, ...defaults } = login(sshd);
  const variables = { host, host_key: sshd.hostKeys[0].fingerprint, database: { host: "localhost", port } };
  tf.copy("examples/ephemeral-resources/frostmoln_tunnel");
  tf.write("terraform.tfvars.json", JSON.stringify(variables));
  tf.configure(`provider "frostmoln" {\n${sshBlock(defaults)}}
    resource "terraform_data" "query" {
      count = 8
      provisioner "local-exec" {
        command     = "${psql} -X -At -U app -o answer-\${count.index} -c 'select inet_server_port(), sum(n) from generate_series(0, \${count.index}) n' postgres"
        environment = { PGHOST = local.database_host, PGPORT = local.database_port }
      }
    }`);
  await tf.apply();
  for (const [index, sum] of [0, 1, 3, 6, 10, 15, 21, 28].entries()) {
    expect(readFileSync(join(tf.dir, `answer-${index}`), "utf8")).toBe(`${port}|${sum}\n`);
  }
  // One login for the plan, and one for the apply.
  expect(sshd.log().match(/Accepted publickey/g)).toHaveLength(2);
});

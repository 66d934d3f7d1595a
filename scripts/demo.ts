// Runs the real Terraform on examples/demo, against the mock and a loopback sshd, in a directory of its own.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startSshd } from "../test/support/sshd";
import { spawnMock } from "./mock-process";
import { EXECUTABLE, ROOT } from "./paths";
import { sandboxEnvironment } from "./sandbox";
import { findCli } from "./tools/terraform";

const dist = join(ROOT, "dist");
const say = (text: string) => console.log(`\n=== ${text}\n`);

async function run(program: string, args: string[], options: object): Promise<void> {
  const [code] = await once(spawn(program, args, { stdio: "inherit", ...options }), "exit");
  if (code !== 0) throw new Error(`${args[0]} ended with status ${code}`);
}

async function demo(scratch: string, cleanUps: (() => unknown)[]): Promise<void> {
  const terraform = await findCli("default");
  const [cwd, mirror] = [join(scratch, "demo"), join(scratch, "mirror")];
  cpSync(join(ROOT, "examples/demo"), cwd, { recursive: true });
  const env: Record<string, string> = sandboxEnvironment(
    join(scratch, "home"),
    { "frostmoln/frostmoln": dist },
    mirror,
  );
  // With dev_overrides alone, init in Terraform 1.11 still looks for a package.
  mkdirSync(mirror);
  await run(join(dist, EXECUTABLE), ["install", "--dir", mirror], { env, stdio: "ignore" });

  say(`${EXECUTABLE} mock: a stand-in for the Frostmoln API, on loopback`);
  const mock = await spawnMock(300);
  cleanUps.push(mock.stop);
  Object.assign(env, mock.env);
  for (const [name, value] of Object.entries(mock.env)) console.log(`${name}=${value}`);

  const leader = await startSshd();
  cleanUps.push(leader.stop);
  say(`The mock's machines do not boot, so the "leader" is an sshd on ${leader.host}:${leader.port}`);
  const { host, port, user, key } = leader;
  const variables = { public_key: key.publicKey, leader: { host, port, user, private_key_path: key.path } };
  writeFileSync(join(cwd, "terraform.tfvars.json"), JSON.stringify(variables));

  // With -detailed-exitcode, a plan that is not empty fails the demo.
  for (const command of ["init", "apply -auto-approve", "plan -detailed-exitcode", "destroy -auto-approve"]) {
    say(`terraform ${command}`);
    await run(terraform, [...command.split(" "), ...(process.stdout.isTTY ? [] : ["-no-color"])], { cwd, env });
  }
  say("The stack was applied, planned no changes, and was destroyed");
}

const scratch = mkdtempSync(join(tmpdir(), "frostmoln-demo-"));
const cleanUps: (() => unknown)[] = [() => rmSync(scratch, { recursive: true, force: true })];
// Terraform gets Ctrl-C too, and its ending leads to the clean-up.
process.on("SIGINT", () => {});
demo(scratch, cleanUps)
  .catch((error) => {
    console.error(error.message);
    process.exitCode = 1;
  })
  .finally(async () => {
    for (const cleanUp of cleanUps.reverse()) await cleanUp();
  });

// Logging in as the provider does, from the arguments of an `ssh` block, without Terraform.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { openSession, openStatelessSession } from "../../src/services/remote/machine";
import { actionSsh, sshDefaults } from "../../src/services/remote/ssh-block";
import { type Sshd, type SshdOptions, startSshd } from "./sshd";
import { never } from "./sshd-host";

/** Something that is stopped when the current test ends. */
export async function owned<T extends { stop(): unknown }>(starting: Promise<T>): Promise<T> {
  const thing = await starting;
  onTestFinished(async () => void (await thing.stop()));
  return thing;
}

export const server = (options?: SshdOptions) => owned(startSshd(options));

const filled = ({ type }, values) => ({
  ...Object.fromEntries([...type.fields.keys()].map((name) => [name, null])),
  ...JSON.parse(JSON.stringify(values)),
});

/** A whole block. The agent is off unless `agent` is given, since the tests' own environment may have one. */
export const blockWith = (values) => filled(actionSsh, { agent: false, timeout: "20s", ...values });
export const providerWith = (defaults?) => ({ settings: { ssh: defaults ? filled(sshDefaults, defaults) : null } });

export async function session(values, { defaults = undefined, seen = null, purpose = "apply" } = {}) {
  const warnings: string[] = [];
  const warn = (summary, detail) => void warnings.push(`${summary}: ${detail}`);
  const opened = await openSession(blockWith(values), seen, purpose, {
    provider: providerWith(defaults),
    signal: never,
    warn,
  });
  return { ...opened, warnings };
}

/** Logs in as a data source, a tunnel or the action does, and gives the warnings. */
export async function statelessWarnings(values, sends = {}) {
  const warnings: string[] = [];
  const caller = { provider: providerWith(), signal: never, warn: (summary) => void warnings.push(summary) };
  await openStatelessSession(blockWith(values), caller, sends);
  return warnings;
}

/** Writes a file in the server's folder, and returns its path. */
export function beside(sshd: Sshd, name: string, text: string, mode = 0o644): string {
  writeFileSync(join(sshd.directory, name), text, { mode });
  return join(sshd.directory, name);
}

/** A proxy command that does what `nc %h %p` does. */
export const NETCAT = `'${process.execPath}' -e 'const s=require("net").connect(process.argv[2],process.argv[1]); process.stdin.pipe(s).pipe(process.stdout)' "%h" %p`;

/** Stands in for cloud-init in the server's sessions. The script starts in the login's home. */
export function installCloudInit(sshd: Sshd, script: string): void {
  beside(sshd, "cloud-init", `#!/bin/sh\n[ "$*" = "status --wait --long" ] || exit 64\n${script}\n`, 0o755);
  writeFileSync(join(sshd.home, ".rc"), `PATH='${sshd.directory}':$PATH`);
}

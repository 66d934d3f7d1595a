// Terraform configuration that points at a test server.
import { onTestFinished } from "vitest";
import { type Sshd, type SshdOptions, startSshd } from "./sshd";
import { workspace } from "./terraform";

/** A value in HCL. Strings stay text. */
export const hcl = (value: unknown): string => JSON.stringify(value).replace(/([$%])\{/g, "$1$1{");

const body = (values: object): string =>
  Object.entries(values)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name} = ${hcl(value)}\n`)
    .join("");

export const sshBlock = (values: object): string => `ssh {\n${body(values)}}\n`;

export const login = ({ host, port, user, key }: Sshd) => ({ host, port, user, private_key_path: key.path });

/** A server and a workspace for one test. In `file` and `exec`, `ssh` is laid over the login, and `raw` is HCL. */
export async function scene(options: SshdOptions = {}, workspaceOptions = {}) {
  const sshd = await startSshd(options);
  onTestFinished(sshd.stop);
  const declare =
    (type: string) =>
    (name: string, { ssh = {}, raw = "", ...values }) =>
      `resource "${type}" "${name}" {\n${body(values)}${raw}\n${sshBlock({ ...login(sshd), ...ssh })}}\n`;
  return {
    sshd,
    tf: workspace(workspaceOptions),
    file: declare("frostmoln_file"),
    exec: declare("frostmoln_remote_exec"),
  };
}

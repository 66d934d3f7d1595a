import { chmodSync, existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { isSea } from "node:sea";
import { parseArgs } from "node:util";
import { platformName } from "../runtime/platform-name";
import { version } from "../version";
import { mirrorAdvice, switchingAdvice } from "./install-advice";

const NAME = "terraform-provider-frostmoln";
/** A source with no host means the first to Terraform, and the second to OpenTofu. */
const HOSTS = ["registry.terraform.io", "registry.opentofu.org"];

/** Lays this program out as a filesystem mirror. It reads the CLI configuration, and never writes it. */
export function runInstallCommand(args: string[]): void {
  const { values } = parseArgs({ args, options: { dir: { type: "string" } } });
  if (values.dir === "") throw new Error("--dir is empty.");
  if (process.platform === "win32" && !isSea()) {
    throw new Error("On Windows, Terraform only starts .exe files. Install from the release executable, or use WSL.");
  }
  const searchedUnasked =
    process.platform === "win32"
      ? join(process.env.APPDATA ?? homedir(), "terraform.d", "plugins")
      : join(homedir(), ".terraform.d", "plugins");
  const mirror = resolve(values.dir ?? searchedUnasked);

  const program = readFileSync(isSea() ? process.execPath : (process.argv[1] ?? ""));
  const file = `${NAME}_v${version}${process.platform === "win32" ? ".exe" : ""}`;
  let replacedAnother = false;
  for (const host of HOSTS) {
    const path = join(mirror, host, "frostmoln", "frostmoln", version, platformName, file);
    replacedAnother ||= existsSync(path) && !readFileSync(path).equals(program);
    place(program, path, mirror);
    console.log(`Installed ${path}`);
  }
  const advice = [
    mirrorAdvice(mirror, mirror === searchedUnasked, HOSTS),
    replacedAnother &&
      `This replaced another build of ${version}. In projects that used it, delete the frostmoln block from .terraform.lock.hcl and run terraform init.`,
    switchingAdvice(version),
  ];
  console.log(`\n${advice.filter(Boolean).join("\n\n")}`);
}

/** The lock file pins a hash of the package's whole directory, so the unfinished copy is kept out of it. */
function place(program: Buffer, path: string, mirror: string): void {
  mkdirSync(dirname(path), { recursive: true });
  const unfinished = join(mirror, `.unfinished-${process.pid}`);
  writeFileSync(unfinished, program);
  chmodSync(unfinished, 0o755);
  renameSync(unfinished, path);
}

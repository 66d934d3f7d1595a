import { chmodSync, linkSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { getAsset, isSea } from "node:sea";
import { messageOf } from "../runtime/errors";
import { makeDirectory } from "../runtime/make-directory";
import { platformName } from "../runtime/platform-name";
import { pluginDirectory } from "./cli-directories";
import { lockAdvice, mirrorAdvice, projectAdvice } from "./install-advice";
import { readInstallFlags } from "./install-flags";
import { type DirectoryContents, inspectDirectory } from "./installed-files";
import {
  COMPANIONS,
  isProgram,
  type PackageFiles,
  PROGRAM,
  packageHash,
  scriptPackage,
  standalonePackage,
} from "./package-files";

/** Lays this program out as a filesystem mirror. It reads the CLI configuration, and never writes it. */
export function runInstallCommand(args: string[]): void {
  const installation = readInstallFlags(args);
  if (process.platform === "win32" && !isSea()) {
    throw new Error("On Windows, Terraform only starts .exe files. Install from the release executable, or use WSL.");
  }
  const { dir, addresses, type, version, platforms } = installation;
  const searchedUnasked = pluginDirectory();
  const mirror = resolve(dir ?? searchedUnasked.path);
  const directories = addresses.flatMap((address) => platforms.map((one) => join(mirror, address, version, one)));

  const files = ownFiles(type);
  const hash = packageHash(files);
  const contents = directories.map((directory) => inspectDirectory(directory, files));
  const earlier = contents.filter(({ ours }) => Object.keys(ours).some(isProgram)).map(({ ours }) => packageHash(ours));
  try {
    place(files, contents, mirror);
  } catch (cause) {
    throw new Error(`Cannot install into ${mirror} (${messageOf(cause)}). Choose another with --dir.`, { cause });
  }
  for (const directory of directories) console.log(`Installed ${join(directory, Object.keys(files)[0] ?? "")}`);

  const advice = [
    dir === undefined && searchedUnasked.reason,
    mirrorAdvice(installation, mirror, mirror === searchedUnasked.path),
    earlier.some((other) => other !== hash) &&
      `This replaced another build of ${version}. In projects that used it, delete the ${type} block from .terraform.lock.hcl and run terraform init.`,
    ...contents.map(
      ({ directory, others }) =>
        others.length > 0 &&
        `${directory} also holds other files, such as ${others[0]}. They were left alone, but Terraform's hash covers them, so move them away before you lock the provider.`,
    ),
    projectAdvice(installation, hash),
    platforms.length > 1 && lockAdvice(installation, mirror),
  ];
  console.log(`\n${advice.filter(Boolean).join("\n\n")}`);
}

/** Terraform looks for a file that is named after the type in the address. */
function ownFiles(type: string): PackageFiles {
  const files = isSea()
    ? standalonePackage(platformName, readFileSync(process.execPath), JSON.parse(getAsset(COMPANIONS, "utf8")))
    : scriptPackage(readFileSync(process.argv[1] ?? "", "utf8"));
  return Object.fromEntries(
    Object.entries(files).map(([name, data]) => [name.replace(PROGRAM, `terraform-provider-${type}`), data]),
  );
}

/** The lock file pins a hash of the package's whole directory, so unfinished copies and our own leftovers are kept out of it. */
function place(files: PackageFiles, contents: readonly DirectoryContents[], mirror: string): void {
  const directories = contents.map(({ directory }) => directory);
  for (const directory of directories) makeDirectory(directory);
  const unfinished = join(mirror, `.unfinished-${process.pid}`);
  for (const [name, data] of Object.entries(files)) {
    let stored: string | undefined;
    for (const directory of directories) {
      try {
        if (!stored || !linked(stored, unfinished)) writeFileSync(unfinished, data);
        chmodSync(unfinished, isProgram(name) ? 0o755 : 0o644);
        stored = join(directory, name);
        renameSync(unfinished, stored);
      } finally {
        rmSync(unfinished, { force: true });
      }
    }
  }
  for (const { directory, ours } of contents) {
    for (const name of Object.keys(ours)) if (!(name in files)) rmSync(join(directory, name), { force: true });
  }
}

/** Some file systems, such as a virtual machine's shared folders, have no hard links. */
function linked(existing: string, path: string): boolean {
  try {
    linkSync(existing, path);
    return true;
  } catch {
    return false;
  }
}

import { createHash } from "node:crypto";
import { PACKED_NAME, readPackedApart, splitProgram } from "../runtime/packed";
import { version } from "../version";

export const PROGRAM = "terraform-provider-frostmoln";
/** A source with no host means the first to Terraform, and the second to OpenTofu. */
export const HOSTS = { terraform: "registry.terraform.io", opentofu: "registry.opentofu.org" };
/** The asset in which the standalone executable carries the other files of its zip, as JSON. */
export const COMPANIONS = "companions";

export const COMMONJS_MANIFEST = '{ "type": "commonjs" }\n';

/** What Terraform installs for one platform, by file name. */
export type PackageFiles = Readonly<Record<string, Uint8Array>>;

export const isProgram = (name: string) => name.startsWith("terraform-provider-");
export const programName = (platform: string) => `${PROGRAM}_v${version}${/^windows_/.test(platform) ? ".exe" : ""}`;
export const sha256 = (data: Uint8Array | string) => createHash("sha256").update(data).digest("hex");

/** The hash that a lock file pins. It covers the files' names and contents, but not the address or the version. */
export function packageHash(files: PackageFiles): string {
  const sorted = Object.entries(files).sort(([a], [b]) => (a < b ? -1 : 1));
  const listing = sorted.map(([name, data]) => `${sha256(data)}  ${name}\n`).join("");
  return `h1:${Buffer.from(sha256(listing), "hex").toString("base64")}`;
}

/** To sh the second line starts Node, and to Node it is a comment. Terraform shows a plugin's first line of stdout. */
const STARTER = `#!/bin/sh
":" //; command -v node >/dev/null && exec node "$0" "$@"; echo "${PROGRAM} needs Node 20.19 or later, but there is no node on PATH: install it, or use the standalone zip."; exit 1
`;

/** The npm package as it is installed. It is the same on every platform and machine, so one hash covers them all. */
export function scriptPackage(program: string): PackageFiles {
  const { launcher, packed } = splitProgram(program);
  return {
    [programName("any")]: Buffer.from(launcher.replace(/^#!\/usr\/bin\/env node\n/, () => STARTER)),
    // A copy that is installed already has its parts beside it.
    [PACKED_NAME]: Buffer.from(packed || readPackedApart()),
    // Terraform may unpack this inside a project of ES modules, where Node refuses a file whose name ends in a version.
    "package.json": Buffer.from(COMMONJS_MANIFEST),
  };
}

export function standalonePackage(
  platform: string,
  executable: Uint8Array,
  companions: Readonly<Record<string, string>>,
): PackageFiles {
  const others = Object.entries(companions).map(([name, text]) => [name, Buffer.from(text)]);
  return { [programName(platform)]: executable, ...Object.fromEntries(others) };
}

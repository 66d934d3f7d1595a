import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { devNull } from "node:os";
import { join } from "node:path";
import { unzipSync } from "fflate";
import { platformName } from "../../src/runtime/platform-name";
import { downloadFile } from "../download";
import { TOOLS } from "../paths";
import { fromCondaForge, onPath } from "./conda";

const RELEASES = "https://releases.hashicorp.com/terraform";

/** `minor` is the range of 1.x versions that will do from PATH; `release` is what is downloaded without conda. */
const TERRAFORMS = {
  /** Whatever the user has, if it knows write-only arguments. */
  default: { minor: [11, Infinity], folder: "terraform", conda: "terraform>=1.14", release: "1.15.5" },
  /** One that knows actions and `terraform query`. */
  modern: { minor: [14, Infinity], folder: "terraform", conda: "terraform>=1.14", release: "1.15.5" },
  newest: { minor: [Infinity, Infinity], folder: "terraform", conda: "terraform>=1.14", release: "1.15.5" },
  "1.11": { minor: [11, 11], folder: "terraform-1.11", conda: "terraform=1.11", release: "1.11.4" },
  /** The last without write-only arguments. */
  "1.10": { minor: [10, 10], folder: "terraform-1.10", conda: "terraform=1.10", release: "1.10.5" },
} as const;

export type Cli = keyof typeof TERRAFORMS | "tofu";

/** The path of a CLI: from PATH if it is suitable, else from conda-forge, else from its maker. */
export async function findCli(cli: Cli): Promise<string> {
  if (cli === "tofu") {
    const prefix = fromCondaForge("opentofu", "opentofu>=1.11");
    const tofu = prefix ? join(prefix, "bin/tofu") : onPath("tofu");
    if (!tofu) throw new Error("OpenTofu is needed. Put tofu 1.11 or later, micromamba or conda on PATH.");
    return tofu;
  }
  const { minor, folder, conda, release } = TERRAFORMS[cli];
  const installed = onPath("terraform");
  const has = installed ? minorVersion(installed) : 0;
  if (installed && has >= minor[0] && has <= minor[1]) return installed;
  const prefix = fromCondaForge(folder, conda);
  return prefix ? join(prefix, "bin/terraform") : downloadTerraform(release, join(TOOLS, `terraform-${release}`));
}

function minorVersion(terraform: string): number {
  const env = { ...process.env, CHECKPOINT_DISABLE: "1", TF_CLI_CONFIG_FILE: devNull };
  try {
    return Number(
      /^Terraform v1\.(\d+)/.exec(execFileSync(terraform, ["version"], { env, encoding: "utf8" }))?.[1] ?? 0,
    );
  } catch {
    // A version manager's shim with no version chosen.
    return 0;
  }
}

export async function downloadTerraform(version: string, directory: string, releases = RELEASES): Promise<string> {
  const path = join(directory, "terraform");
  if (existsSync(path)) return path;
  console.error(`Downloading Terraform ${version}`);
  const download = (file: string) => downloadFile(`${releases}/${version}`, file);
  const name = `terraform_${version}_${platformName}.zip`;
  const [zip, sums] = await Promise.all([download(name), download(`terraform_${version}_SHA256SUMS`)]);
  if (
    !sums
      .toString()
      .split("\n")
      .includes(`${createHash("sha256").update(zip).digest("hex")}  ${name}`)
  ) {
    throw new Error(`${name} does not match its published checksum.`);
  }
  const { terraform } = unzipSync(zip);
  if (!terraform) throw new Error(`${name} holds no file named terraform.`);
  mkdirSync(directory, { recursive: true });
  writeFileSync(`${path}.part`, terraform, { mode: 0o755 });
  renameSync(`${path}.part`, path);
  return path;
}

import { isSea } from "node:sea";
import { parseArgs } from "node:util";
import { messageOf } from "../runtime/errors";
import { platformName } from "../runtime/platform-name";
import { version } from "../version";
import { HOSTS } from "./package-files";

const USAGE =
  "Usage: terraform-provider-frostmoln install [--dir DIR] [--source HOST/NAMESPACE/TYPE] [--as-version X.Y.Z] [--platform OS_ARCH]...";
export const VENDOR_SOURCE = "frostmoln/frostmoln";

const WORD = "[a-z0-9]+(?:-[a-z0-9]+)*";
const SOURCE = new RegExp(`^(?:([a-z0-9][a-z0-9.-]*(?::\\d+)?)/)?${WORD}/(?!terraform-|opentofu-)(${WORD})$`);
const PLATFORM = /^(linux|darwin|windows|freebsd|openbsd|solaris)_(amd64|arm64|arm|386|ppc64le|s390x|riscv64)$/;
const USE_THE_MIRROR =
  "Use the network mirror and the lock file that `make release` writes, which cover every platform.";

export interface Installation {
  readonly dir: string | undefined;
  /** As `required_providers` gives it. */
  readonly source: string;
  /** The source, with each host that it can mean. */
  readonly addresses: readonly string[];
  readonly type: string;
  /** The version that Terraform sees. */
  readonly version: string;
  readonly platforms: readonly string[];
}

function readSource(text: string) {
  const source = text.toLowerCase();
  const [, host, type] = SOURCE.exec(source) ?? [];
  if (!type) {
    throw new Error(
      `--source must be HOST/NAMESPACE/TYPE, such as example.com/team/frostmoln, not ${JSON.stringify(text)}. The last two take letters, digits and single dashes, and TYPE cannot start with "terraform-" or "opentofu-".`,
    );
  }
  return { source, type, addresses: host ? [source] : Object.values(HOSTS).map((usual) => `${usual}/${source}`) };
}

function readVersion(text: string): string {
  if (/^v?(0|[1-9]\d{0,8})(\.(0|[1-9]\d{0,8})){2}$/.test(text)) return text.replace("v", "");
  throw new Error(`--as-version must be three numbers, such as 0.36.2, not ${JSON.stringify(text)}.`);
}

function readPlatform(text: string): string {
  const platform = text.toLowerCase();
  if (platform === platformName) return platform;
  if (!PLATFORM.test(platform)) {
    throw new Error(
      `--platform must be OS_ARCH as Terraform names it, such as darwin_arm64 or linux_amd64, not ${JSON.stringify(text)}.`,
    );
  }
  if (isSea()) throw new Error(`This executable runs only on ${platformName}, not on ${platform}. ${USE_THE_MIRROR}`);
  if (platform.startsWith("windows_")) {
    throw new Error(
      `The npm package cannot serve ${platform}, where Terraform starts only .exe files. ${USE_THE_MIRROR}`,
    );
  }
  return platform;
}

export function readInstallFlags(args: string[]): Installation {
  try {
    const text = { type: "string" } as const;
    const options = { dir: text, source: text, "as-version": text, platform: { ...text, multiple: true } } as const;
    const { dir, source, "as-version": asVersion, platform = [] } = parseArgs({ args, options }).values;
    if (dir === "") throw new Error("--dir is empty.");
    return {
      dir,
      ...readSource(source ?? VENDOR_SOURCE),
      version: asVersion === undefined ? version : readVersion(asVersion),
      platforms: [...new Set([platformName, ...platform.map(readPlatform)])],
    };
  } catch (cause) {
    throw new Error(`${messageOf(cause)}\n${USAGE}`, { cause });
  }
}

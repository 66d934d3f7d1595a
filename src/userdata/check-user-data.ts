import { checkLogins } from "./checks/check-logins";
import { checkMime } from "./checks/check-mime";
import { checkPart } from "./checks/check-part";
import { checkCloudConfigStart, firstTextLine, lineAt } from "./checks/check-start";
import { documentNeedsNetwork } from "./checks/needs-network";
import { CLOUD_CONFIG, effectiveType, JINJA, takesMimePath } from "./cloud-init/formats";
import { isMime } from "./cloud-init/read-mime";
import { parseIgnitionJson } from "./ignition/parse-json";
import { limits, MIB } from "./limits";
import { describeProblem, firstProblems, headline, type Problem } from "./problem";

export interface UserDataFinding {
  summary: string;
  /** Has the line and the advice, and never quotes a value from the document. */
  detail: string;
  /** It stays a warning under `strict_user_data`. */
  advisory: boolean;
}

export interface UserDataOptions {
  /** SSH keys, a console password or the agent make the platform add settings of its own to the document. */
  platformMerges: boolean;
  /** The machine is given SSH keys besides the document. */
  hasSshKeys?: boolean;
  imageName?: string;
}

const source = "the user data";
const CLOUD_INIT_IMAGE = /ubuntu|debian|rocky|alma|centos|rhel|red ?hat|fedora|oracle|leap|sles|alpine|\barch|freebsd/i;
const isOversize = (text: string) => Buffer.byteLength(text) > limits.textBytes;

/** The mistakes that would let an apply succeed and leave the machine unconfigured. */
export function checkUserData(text: string, options: UserDataOptions): UserDataFinding[] {
  return firstProblems(findProblems(text, options)).map((problem) => ({
    summary: headline(problem),
    detail: describeProblem(problem),
    advisory: problem.advisory ?? false,
  }));
}

/** Whether the first boot installs or downloads something, which fails in a VPC with no gateway. */
export function needsNetwork(text: string): boolean {
  return !isOversize(text) && documentNeedsNetwork(text);
}

function* findProblems(
  text: string,
  { platformMerges, hasSshKeys, imageName = "" }: UserDataOptions,
): Generator<Problem> {
  if (text.trim() === "") return;
  if (isOversize(text)) {
    const detail = `It is over ${limits.textBytes / MIB} MiB, and is not checked. Have the machine download large files instead.`;
    yield { source, summary: "The user data is too large", detail };
    return;
  }
  const line = firstTextLine(text);
  if (/^[ \t\r\n]*\{/.test(text) && text.includes('"ignition"')) {
    yield* checkIgnition(text, line, imageName);
    if (platformMerges) yield meetsMerge("Ignition JSON", line, "put the SSH keys under `passwd.users` instead");
    return;
  }

  const type = effectiveType(text);
  const mime = isMime(text);
  if (/coreos|fcos/i.test(imageName) && (mime || type !== "text/plain")) {
    const detail =
      "It has no cloud-init, and does not boot with anything else. Write Butane, and render it with `frostmoln_ct_config`.";
    yield { source, line, summary: "The image takes only Ignition JSON", detail };
    return;
  }
  if (mime) {
    if (platformMerges)
      yield meetsMerge("MIME", line, "build one `#cloud-config` document with `frostmoln_cloudinit_config`");
    yield* checkMime(text, source, hasSshKeys);
    return;
  }
  if (/^\s*content-type: *multipart\//i.test(text) && !text.startsWith("\ufeff")) {
    const detail =
      "cloud-init does not see a MIME message, so nothing runs. Start with the headers, unindented and with `MIME-Version: 1.0` among them.";
    yield { source, line, summary: "The MIME headers are incomplete or indented", detail };
    return;
  }

  if (type === JINJA && platformMerges)
    yield meetsMerge("A Jinja template", line, "render it with `templatefile` instead");
  if (type === CLOUD_CONFIG)
    yield* checkCloudConfigStart(text, platformMerges).map((mistake) => ({ source, ...mistake }));
  // Flatcar reads a cloud-config with a program of its own, which has other keys.
  if (type === CLOUD_CONFIG && /flatcar/i.test(imageName)) return;
  const root = yield* checkPart({ source, type, content: text }, { spent: 0 });
  if (root) yield* checkLogins([root], hasSshKeys);
  if (type !== "text/plain" && takesMimePath(text)) {
    const detail =
      "That header name in the first 4096 bytes makes cloud-init parse the document as mail, which damages any non-ASCII text. Move it further down, or encode the file that has it with `encoding: b64`.";
    yield {
      source,
      line: lineAt(text, text.search(/mime-version:/i)),
      summary: "The user data is mistaken for MIME",
      detail,
    };
  }
}

function* checkIgnition(text: string, line: number, imageName: string): Generator<Problem> {
  const ignition = parseIgnitionJson(text);
  const coreos = /coreos|fcos/i.test(imageName);
  if (!ignition) {
    const detail =
      "It does not parse, or lacks `ignition.version`, so the machine does not boot. Render it with `frostmoln_ct_config`.";
    yield { source, line, summary: "The Ignition JSON is invalid", detail };
  } else if (coreos && ignition.version.startsWith("2.")) {
    const detail =
      "Fedora CoreOS takes only version 3, and does not boot. Render a Butane document with `variant: fcos`.";
    yield { source, line, summary: "The Ignition version is too old for the image", detail };
  } else if (!coreos && !/flatcar/i.test(imageName) && CLOUD_INIT_IMAGE.test(imageName)) {
    const detail =
      "cloud-init skips it, so nothing runs. Choose a Flatcar or Fedora CoreOS image, or write a `#cloud-config`.";
    yield { source, line, summary: "Ignition JSON is given to a cloud-init image", detail };
  }
}

const meetsMerge = (format: string, line: number, advice: string): Problem => ({
  source,
  line,
  summary: `${format} meets the platform's merge`,
  detail: `SSH keys, a console password or the agent make the platform merge settings of its own into the document, and what that does to this format is undocumented. Leave out \`ssh_key_names\`, \`console_password\` and \`instance_access\`, ${format === "Ignition JSON" ? "and" : "or"} ${advice}.`,
});

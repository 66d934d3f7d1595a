import { CLOUD_CONFIG, effectiveType } from "../cloud-init/formats";
import { isTrue, readCloudConfig } from "../cloud-init/read-cloud-config";
import { isMime, readMime } from "../cloud-init/read-mime";
import { parseIgnitionJson } from "../ignition/parse-json";
import { UserDataError } from "../problem";
import type { AliasBudget } from "../yaml/anchors";
import { childOf, entriesOf, isNull, itemsOf, textOf, type YamlMap, type YamlNode } from "../yaml/node";

const INSTALLS =
  /\b(?:apt|apt-get|aptitude|dnf|microdnf|yum|zypper|apk|snap|pip3?|pipx|npm|gem|cargo)(?: +-\S{1,80}(?: +\S{1,80}=\S{1,80})?){0,8} +(?:install|update|upgrade|dist-upgrade|full-upgrade|refresh|add)\b|\bpacman +-S|\b(?:docker|podman) +(?:pull|run)\b|\bssh-import-id\b/;
const DOWNLOADS = /\b(?:curl|wget|git +clone)\b/;
const URL_HOST = /\b(?:https?|ftp|tftp|git|ssh|s3|gs):\/\/(?:[^\s/@]{1,200}@)?([^\s/"']+)/g;
const INSIDE_VPC = /\blocalhost\b|\[::1\]|(?<![\d.])(?:127\.|10\.|192\.168\.|169\.254\.|172\.(?:1[6-9]|2\d|3[01])\.)\d/;

const hostsIn = (text: string) => [...text.matchAll(URL_HOST)].map((match) => match[1] ?? "");
const hasOutsideUrl = (text: string) => hostsIn(text).some((host) => !INSIDE_VPC.test(host));

function commandsDownload(script: string): boolean {
  return script
    .replaceAll(/\\\r?\n/g, " ")
    .split("\n")
    .some((line) => {
      if (line.trimStart().startsWith("#")) return false;
      if (INSTALLS.test(line)) return true;
      return DOWNLOADS.test(line) && (hostsIn(line).length > 0 ? hasOutsideUrl(line) : !INSIDE_VPC.test(line));
    });
}

/** Whether the first boot installs or downloads anything from outside the VPC, as far as the text shows. */
export function documentNeedsNetwork(text: string): boolean {
  const ignition = parseIgnitionJson(text);
  if (ignition) return ignitionDownloads(ignition.config);
  const budget = { spent: 0 };
  const parts = isMime(text) ? readMime(text).parts : [{ type: effectiveType(text), content: text }];
  return parts.some(({ type, content }) => partNeedsNetwork(type, content, budget));
}

function partNeedsNetwork(type: string, content: string, budget: AliasBudget): boolean {
  if (type === "text/plain") return false;
  if (type.startsWith("text/x-include")) return hasOutsideUrl(content.replaceAll(/^[ \t]*#(?!include).*/gm, ""));
  if (type !== CLOUD_CONFIG) {
    // A template or an archive cannot be read as settings, so its lines have to tell.
    return commandsDownload(content) || /^ *(?:packages:|package_up(?:date|grade): *true)/m.test(content);
  }
  try {
    return configNeedsNetwork(readCloudConfig(content, "", budget).root);
  } catch (error) {
    if (error instanceof UserDataError) return false;
    throw error;
  }
}

const SWITCHES = ["package_update", "package_upgrade", "apt_update", "apt_upgrade"];
const MODULES = [
  "packages",
  "snap",
  "ssh_import_id",
  "ansible",
  "chef",
  "puppet",
  "salt_minion",
  "landscape",
  "rh_subscription",
  "ubuntu_pro",
  "ubuntu_advantage",
];

function isSet(node: YamlNode | undefined): boolean {
  if (!node || isNull(node)) return false;
  return node.kind === "scalar" || itemsOf(node).length + entriesOf(node).size > 0;
}

function configNeedsNetwork(root: YamlMap): boolean {
  const settings = entriesOf(root);
  const get = (key: string) => settings.get(key)?.value;
  const commands = [...itemsOf(get("bootcmd")), ...itemsOf(get("runcmd"))]
    .map((command) => textOf(command) || itemsOf(command).map(textOf).join(" "))
    .join("\n");
  const words = new Set(commands.split(/[\s;&|"']+/));
  const fileDownloads = (file: YamlNode) => {
    const path = textOf(childOf(file, "path"));
    const runs = words.has(path) || path.startsWith("/var/lib/cloud/scripts/");
    return (
      hasOutsideUrl(textOf(childOf(childOf(file, "source"), "uri"))) ||
      (runs && commandsDownload(textOf(childOf(file, "content"))))
    );
  };
  return (
    SWITCHES.some((key) => isTrue(get(key))) ||
    MODULES.some((key) => isSet(get(key))) ||
    isSet(childOf(get("apt"), "sources")) ||
    hasOutsideUrl(textOf(childOf(get("phone_home"), "url"))) ||
    itemsOf(get("users")).some((user) => isSet(childOf(user, "ssh_import_id") ?? childOf(user, "ssh-import-id"))) ||
    itemsOf(get("write_files")).some(fileDownloads) ||
    commandsDownload(commands)
  );
}

function ignitionDownloads(config: unknown): boolean {
  const pending = [config];
  for (const value of pending) {
    if (typeof value !== "object" || value === null) continue;
    for (const [key, child] of Object.entries(value)) {
      if (typeof child !== "string") pending.push(child);
      else if (key === "contents" && commandsDownload(child)) return true;
      else if ((key === "source" || key === "url") && !child.startsWith("data:") && hasOutsideUrl(child)) return true;
    }
  }
  return false;
}

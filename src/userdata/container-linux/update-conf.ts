import { percentUrl } from "../ignition/data-url";
import type { Report } from "../ignition/report";
import type { Config, File, Locksmith } from "./schema";

const VARIABLES = [
  ["reboot_strategy", "REBOOT_STRATEGY"],
  ["window_start", "LOCKSMITHD_REBOOT_WINDOW_START"],
  ["window_length", "LOCKSMITHD_REBOOT_WINDOW_LENGTH"],
  ["group", "LOCKSMITHD_GROUP"],
  ["etcd_endpoints", "LOCKSMITHD_ENDPOINT"],
  ["etcd_cafile", "LOCKSMITHD_ETCD_CAFILE"],
  ["etcd_certfile", "LOCKSMITHD_ETCD_CERTFILE"],
  ["etcd_keyfile", "LOCKSMITHD_ETCD_KEYFILE"],
] as const;

/** The file that `update` and `locksmith` stand for. */
export function updateConf({ update = {}, locksmith = {} }: Config, report: Report): File[] {
  const group = update.group?.toLowerCase();
  if (group && !update.server && !["stable", "beta", "alpha"].includes(group)) {
    report.warn(
      [update, "group"],
      "The update group is unknown",
      "Use `stable`, `beta` or `alpha`, or set the `server` that has it.",
    );
  }
  checkLocksmith(locksmith, report);
  const text = [
    group ? `GROUP=${group}` : "",
    update.server ? `\nSERVER=${update.server}` : "",
    ...VARIABLES.map(([field, name]) => (locksmith[field] === undefined ? "" : `\n${name}="${locksmith[field]}"`)),
  ].join("");
  const contents = { source: percentUrl(Buffer.from(text)) };
  return text ? [{ filesystem: "root", path: "/etc/coreos/update.conf", mode: 0o644, contents }] : [];
}

const WINDOW_START = /^(?:(?:sun|mon|tue|wed|thu|fri|sat) )?(?:[01]?\d|2[0-3]):[0-5]?\d$/i;
const DURATION = /^\+?(?:0|(?:(?:\d+(?:\.\d*)?|\.\d+)(?:ns|us|µs|μs|ms|s|m|h)){1,16})$/;

function checkLocksmith(locksmith: Locksmith, report: Report): void {
  const { reboot_strategy: strategy, window_start: start, window_length: length } = locksmith;
  if (strategy !== undefined && !/^(?:reboot|etcd-lock|off)$/i.test(strategy)) {
    report.error(
      [locksmith, "reboot_strategy"],
      "The reboot strategy is unknown",
      "Use `reboot`, `etcd-lock` or `off`.",
    );
  }
  if ((start === undefined) !== (length === undefined)) {
    report.error([locksmith], "The reboot window is incomplete", "Set both `window_start` and `window_length`.");
  }
  if (start !== undefined && !WINDOW_START.test(start)) {
    report.error([locksmith, "window_start"], "The window's start is malformed", "Write it as `03:30` or `Sun 03:30`.");
  }
  if (length !== undefined && !DURATION.test(length)) {
    report.error([locksmith, "window_length"], "The window's length is malformed", "Write a duration such as `1h30m`.");
  }
}

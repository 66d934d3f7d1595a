import { cloudConfigSettings, fileSettings, userSettings } from "./settings";

export const topLevelKeys: ReadonlySet<string> = new Set([...cloudConfigSettings.keys.keys()].sort());

export const writeFileKeys: ReadonlySet<string> = new Set(fileSettings.keys.keys());

export const fileEncodings: ReadonlySet<string> = new Set(
  "b64 base64 gz gzip gz+b64 gz+base64 gzip+b64 gzip+base64 text/plain".split(" "),
);

/** cloud-init also takes each with hyphens for underscores. */
export const userKeys: ReadonlySet<string> = new Set(userSettings.keys.keys());

/** Top-level keys that have left cloud-init's schema but that it still converts, and what takes their place. */
export const legacyKeys: ReadonlyMap<string, string> = new Map(
  Object.entries({
    apt_sources: "apt.sources",
    apt_mirror: "apt.primary",
    apt_mirror_search: "apt.primary",
    apt_mirror_search_dns: "apt.primary",
    apt_proxy: "apt.proxy",
    apt_http_proxy: "apt.http_proxy",
    apt_https_proxy: "apt.https_proxy",
    apt_ftp_proxy: "apt.ftp_proxy",
    apt_preserve_sources_list: "apt.preserve_sources_list",
    apt_custom_sources_list: "apt.sources_list",
    add_apt_repo_match: "apt.add_apt_repo_match",
    rsyslog_filename: "rsyslog.config_filename",
    rsyslog_dir: "rsyslog.config_dir",
  }),
);

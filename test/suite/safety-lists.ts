// The exceptions to the safety tests, each with its reason. A test fails for an entry that it no longer needs.
import { expect } from "vitest";

const each = (types, names, reason) =>
  Object.fromEntries(types.flatMap((type) => names.map((name) => [`${type}.${name}`, reason])));

const CACHES = ["redis_instance", "valkey_instance"];
const WEB_SERVERS = ["nginx_instance", "apache_instance"];
const DATABASES = ["postgres_instance", "mysql_instance", "postgres_read_replica", "mysql_read_replica"];

/** A wrong value of these passes the plan of a replacement, and the create then fails. The plan warns of it. */
export const UNCHECKABLE = {
  ...each([...CACHES, ...WEB_SERVERS, "messaging_instance"], ["version", "flavor_id"], "No route lists them."),
  ...each(DATABASES, ["flavor_id"], "No route lists them."),
  ...each(CACHES, ["eviction_policy"], "Only the platform knows them all."),
  ...each([...CACHES, ...WEB_SERVERS], ["storage_gb"], "The largest size is not published."),
  ...each(WEB_SERVERS, ["php_version", "config"], "The platform has a list of its own, which no route gives."),
  "appgw_waf_policy.managed_ruleset_version": "Only the current one is taken, and the route that named it may be gone.",
  ...each(["scale_group"], ["max_size", "desired_capacity"], "The largest size is not published."),
  "appgw_waf_policy.request_body_limit_bytes": "A flavor may cap it, and the list of flavors does not say where.",
  "volume.encrypted": "Nothing shows whether the platform offers it yet.",
  "image.source_file": { reason: "The same apply may build the file.", warning: "file cannot be read" },
};

/** A replacement's plan does not notice that it deletes the object that these name. */
export const NOT_SEEN_TO_GO = {
  "iam_policy_attachment.attachee_id": "It may be one of three types, and the attachment goes with it anyway.",
};

/** Computed values that an edit of tags or of a description makes unknown. `*` stands for every type that has it. */
export const UNKNOWN_AFTER_AN_EDIT = {
  "*.updated_at": "Every write moves it.",
  "kubernetes_cluster.initial_node_pool.tags_all":
    "It holds the tags that were edited, and any that were set elsewhere.",
  "iam_policy.version": "A new description raises it.",
  "appgw_waf_rule.revision": "Every write raises it.",
  "appgw_waf_exclusion.revision": "Every write raises it.",
};

/** Computed values that a plan keeps, though the next refresh may show another. */
export const MOVE_BY_THEMSELVES = {
  "postgres_instance.latest_restorable_time": "It follows the clock.",
};

const MAY_BE_LEFT_OUT = "A reply may leave it out though it is set, and a false alarm would taint every new object.";

/** Keys of a write whose loss goes unnoticed. */
export const NEVER_SHOWN = {
  ...each(["instance"], ["userData", "consolePassword", "instanceAccess"], "No reply has it."),
  ...each(["container_registry_cache"], ["username", "password"], "No reply has it."),
  ...each(["image"], ["osDistro", "osVersion", "architecture"], MAY_BE_LEFT_OUT),
  "lb_listener.tlsCertificateId": MAY_BE_LEFT_OUT,
  "lb_member.subnetId": MAY_BE_LEFT_OUT,
  "s3_credential.description": MAY_BE_LEFT_OUT,
  "subnet.availabilityZone": MAY_BE_LEFT_OUT,
  "volume_attachment.device": "The platform may pick another device than the one asked for.",
};

/** `found` says what happened, by the names that the list uses after the type's. */
export function expectOnlyListed(list, { name: type }, found) {
  const unlisted = Object.entries(found).filter(([name]) => !list[`${type}.${name}`] && !list[`*.${name}`]);
  if (unlisted.length > 0) expect.fail(unlisted.map(([name, what]) => `\n${type}.${name}: ${what}`).join(""));
  const listed = Object.keys(list).filter((entry) => entry.startsWith(`${type}.`));
  const needless = listed.filter((entry) => !(entry.slice(type.length + 1) in found));
  if (needless.length > 0) expect.fail(`These entries are no longer needed: ${needless.join(", ")}`);
}

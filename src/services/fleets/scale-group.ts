import {
  allTimeouts,
  computed,
  defaulted,
  entity,
  identifier,
  idType,
  isAsSent,
  notEmpty,
  nullableString,
  number,
  optional,
  required,
  sameTags,
  setOf,
  string,
  timestamps,
  type Update,
  wholeNumber,
} from "../../engine";
import { verifyPools } from "./pools";
import { fleetTags } from "./tags";

const HEALTH_CHECKS = ["instance", "lb", "both"];
/** A reply may leave out a 0. */
const count = { absent: 0, check: wholeNumber(0) };

const settings = {
  name: required(string, "Name of the group.", { check: notEmpty }),
  launch_template_id: required(idType, "Template that new instances are launched from.", {
    check: notEmpty,
    references: "frostmoln_launch_template",
  }),
  min_size: required(number, "Minimum number of instances.", count),
  max_size: required(number, "Maximum number of instances.", count),
  desired_capacity: required(number, "Number of instances to keep running.", count),
  subnet_ids: required(setOf(idType), "Subnets that the instances are spread over.", {
    references: "frostmoln_subnet",
    check: (ids) => (ids.length === 0 ? "It must name at least one subnet." : undefined),
  }),
  load_balancer_pool_ids: optional(
    setOf(idType),
    "Load balancer pools that the instances join. Each is the `id` of a `frostmoln_lb_pool`.",
    {
      references: verifyPools,
    },
  ),
  health_check_type: defaulted(
    string,
    "instance",
    "Which health check decides whether an instance is healthy: `instance`, `lb` (the load balancer's) or `both`.",
  ),
  health_check_grace_period: defaulted(
    number,
    300,
    "Seconds after launch before an instance's health is taken into account.",
    count,
  ),
  cooldown_seconds: defaulted(number, 300, "Seconds to wait between two changes of the group's size.", count),
  warmup_seconds: defaulted(number, 0, "Seconds that a new instance needs to be ready.", count),
  termination_policy: defaulted(
    string,
    "oldest_first",
    "Which instances are removed first when the group shrinks, such as `oldest_first` or `newest_first`.",
  ),
};
// Object.keys gives plain strings.
const settingNames = Object.keys(settings) as (keyof typeof settings)[];

const attributes = {
  id: identifier("ID of the group."),
  ...settings,
  current_size: computed(number, "Current number of instances.", {
    changesWith: ["desired_capacity", "min_size", "max_size"],
  }),
  status: computed(nullableString, "Status, such as `active`."),
  ...timestamps,
};
type Attributes = typeof attributes;

export const scaleGroup = entity({
  noun: "scale group",
  doc: "A group of identical instances that the platform keeps at a set size. Destroying it destroys its instances.",
  notes: `An apply does not wait for the instances, so \`current_size\` may lag behind \`desired_capacity\`. If something else
sets the capacity, add \`desired_capacity\` to \`ignore_changes\`, or each apply will reset it.`,
  path: "/scale-groups",
  list: { key: "data", use: "search" },
  updateMethod: "PATCH",
  attributes,
  tags: fleetTags,
  timeouts: allTimeouts("10m"),
  // A create ends with its operation. The group may then have any status while its instances start.
  statuses: { failed: ["error"], deleted: ["deleted"] },
  validate({ min_size, max_size, health_check_type }, { error, warn }) {
    if (typeof min_size === "number" && typeof max_size === "number" && min_size > max_size) {
      error(
        "min_size is above max_size",
        `They are ${min_size} and ${max_size}. Lower min_size, or raise max_size.`,
        "min_size",
      );
    }
    if (typeof health_check_type === "string" && !HEALTH_CHECKS.includes(health_check_type)) {
      const detail = `${JSON.stringify(health_check_type)} is not documented, and is sent as it is. The known ones are ${HEALTH_CHECKS.join(", ")}.`;
      warn("The platform may not know this health_check_type", detail, "health_check_type");
    }
  },
  // The plan has the capacity that will be sent, which under ignore_changes is not the configured one.
  plan({ planned: { min_size, max_size, desired_capacity: desired }, warn }) {
    if (typeof min_size !== "number" || typeof max_size !== "number" || typeof desired !== "number") return;
    if (desired >= min_size && desired <= max_size) return;
    const detail = `It is ${desired}. Keep it from min_size to max_size, which is ${min_size} to ${max_size}.`;
    warn("The platform will probably refuse this desired_capacity", detail, "desired_capacity");
  },
  update: patchAndAwait,
});

/** The platform answers a PATCH before it has made the change, and may name no operation. */
function patchAndAwait({ sendChanged, change, path, prior, input }: Update<Attributes, undefined>): Promise<void> {
  const changing = settingNames.filter((name) => !isAsSent(settings[name], prior[name], input[name]));
  return sendChanged((body) =>
    change({
      what: `the platform, which accepted the change, to show the new ${[...changing, ...(body.tags ? ["tags"] : [])].join(" and ") || "tags"}`,
      send: { method: "PATCH", path, body },
      isDone: ({ shown, tags }) =>
        changing.every((name) => !isAsSent(settings[name], shown[name] ?? null, prior[name])) &&
        (!(body.tags instanceof Map) || !tags || sameTags(tags, body.tags)),
      failure: ({ status }) => status === "error" && "The group's status became error.",
    }),
  );
}

import { path } from "../../api/endpoint";
import { listAll } from "../../api/paging";
import {
  allTimeouts,
  asComputed,
  catalog,
  checkCidr,
  checkId,
  cidrType,
  computed,
  entity,
  identifier,
  idType,
  isBlank,
  listOf,
  lookup,
  number,
  object,
  oneOf,
  optional,
  parentId,
  required,
  type Stored,
  string,
  wholeNumber,
} from "../../engine";

const replace = "the platform cannot edit a rule";
// A reply leaves out whatever the rule does not have, so a missing field shows that it was cleared.
const fixed = { replace, absent: null };
const port = (doc: string) => optional(number, doc, { ...fixed, check: wholeNumber(0, 65535) });

export const securityGroupRule = entity({
  noun: "security group rule",
  doc: "Allows one kind of traffic into or out of the instances in a security group.",
  path: "/security-groups/{security_group_id}/rules",
  list: {
    path: "/security-groups/{security_group_id}",
    key: "rules",
    use: "read",
  },
  timeouts: allTimeouts("5m"),
  attributes: {
    id: identifier("ID of the rule."),
    security_group_id: parentId("frostmoln_security_group", "Security group that the rule belongs to.", replace),
    direction: required(string, "`ingress` or `egress`.", {
      replace,
      check: oneOf(["ingress", "egress"], { in: "ingress", inbound: "ingress", out: "egress", outbound: "egress" }),
    }),
    protocol: required(string, "`tcp`, `udp`, `icmp` or `any`.", {
      replace,
      absent: "any",
      check: oneOf(["tcp", "udp", "icmp", "any"], {
        all: "any",
        "-1": "any",
        "*": "any",
        1: "icmp",
        6: "tcp",
        17: "udp",
      }),
    }),
    port_range_min: port("First port of the range."),
    port_range_max: port("Last port of the range."),
    remote_cidr: optional(
      cidrType,
      "Address range that traffic comes from (`ingress`) or goes to (`egress`). Set this or `remote_group_id`.",
      {
        ...fixed,
        send: "remoteIpPrefix",
        check: (cidr) => (cidr === "" ? undefined : checkCidr(cidr)),
      },
    ),
    remote_group_id: optional(
      idType,
      "Security group whose members the traffic comes from (`ingress`) or goes to (`egress`).",
      {
        ...fixed,
        read: "remoteSecurityGroupId",
        references: "frostmoln_security_group",
      },
    ),
    description: optional(string, "What the rule is for.", fixed),
  },

  validate({ protocol, port_range_min: min, port_range_max: max, remote_cidr, remote_group_id }, report) {
    // For ICMP the two are a type and a code.
    if (typeof min === "number" && typeof max === "number" && min > max && protocol !== "icmp") {
      const cure = `Write port_range_min = ${max} and port_range_max = ${min}.`;
      report.error("The port range runs backwards", cure, "port_range_min");
    }
    if ([remote_cidr, remote_group_id].every((remote) => typeof remote === "string" && remote !== "")) {
      report.error(
        "A rule has one remote",
        "Keep remote_cidr or remote_group_id, or write two rules.",
        "remote_group_id",
      );
    }
  },
  plan({ prior, planned, error }) {
    // Not in validation, since the platform's own egress rules have no remote and can be imported.
    if (prior || !isBlank(planned.remote_cidr) || !isBlank(planned.remote_group_id)) return;
    error(
      "A rule needs a remote",
      'Set remote_cidr or remote_group_id. For any address, write remote_cidr = "0.0.0.0/0".',
    );
  },
});

/** Whether it is one of the two that a new group has. No other rule can lack a remote. */
export const isDefaultEgress = (rule: Partial<Stored<typeof securityGroupRule.declared>>): boolean =>
  rule.direction === "egress" && rule.protocol === "any" && !rule.remote_cidr && !rule.remote_group_id;

const rule = asComputed(securityGroupRule.declared, [
  "id",
  "direction",
  "protocol",
  "port_range_min",
  "port_range_max",
  "remote_cidr",
  "remote_group_id",
  "description",
]);

export const securityGroupRulesLookup = lookup({
  noun: "security group rules",
  doc: "All rules of a security group, including the two egress rules that the platform adds.",
  attributes: {
    security_group_id: required(idType, "ID of the group.", { check: checkId }),
    id: computed(string, "The same as `security_group_id`."),
    rules: computed(listOf(object(rule)), "The rules, in the platform's order."),
  },
  read: async ({ security_group_id: id }, api) => ({
    id,
    rules: await listAll(api, catalog({ path: path`/security-groups/${id}`, key: "rules" }, rule)),
  }),
});

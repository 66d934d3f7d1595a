import { sameId } from "../../api/ids";
import { checkCidr, cidrType, sameCidr } from "../../engine/addresses";
import { oneOf, wholeNumber } from "../../engine/checks";
import { checkId, identifier, idType } from "../../engine/ids";
import { objectResource } from "../../engine/object-resource";
import { allTimeouts } from "../../engine/timeouts";
import { isBlank, number, optional, required, string } from "../../framework";
import { ruleFacts, rulesOf } from "./security-groups";

const replace = "the platform cannot edit a rule";
const port = (doc: string) => optional(number, doc, { replace, check: wholeNumber(0, 65535) });

export const ruleAttributes = {
  id: identifier("ID of the rule."),
  security_group_id: required(idType, "Group that it belongs to.", { replace, check: checkId }),
  direction: required(string, "`ingress` or `egress`.", {
    replace,
    check: oneOf(["ingress", "egress"], { in: "ingress", inbound: "ingress", out: "egress", outbound: "egress" }),
  }),
  protocol: required(string, "`tcp`, `udp`, `icmp` or `any`.", {
    replace,
    check: oneOf(["tcp", "udp", "icmp", "any"], {
      all: "any",
      "-1": "any",
      "*": "any",
      1: "icmp",
      6: "tcp",
      17: "udp",
    }),
  }),
  port_range_min: port("First port."),
  port_range_max: port("Last port."),
  remote_cidr: optional(cidrType, "Addresses at the other end. Set this or `remote_group_id`.", {
    replace,
    check: (cidr) => (cidr === "" ? undefined : checkCidr(cidr)),
  }),
  remote_group_id: optional(idType, "Group whose members are at the other end.", { replace }),
  description: optional(string, "What the rule is for.", { replace }),
};

export const securityGroupRule = objectResource({
  noun: "security group rule",
  doc: "Lets one kind of traffic into or out of the members of a security group.",
  attributes: ruleAttributes,
  identity: ["security_group_id", "id"],
  timeouts: allTimeouts("5m"),
  store: ({ security_group_id }) => rulesOf(security_group_id),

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
  plan({ prior, planned }, { error }) {
    // Not in validation, since the platform's own egress rules have no remote and can be imported.
    if (prior || !isBlank(planned.remote_cidr) || !isBlank(planned.remote_group_id)) return;
    error(
      "A rule needs a remote",
      'Set remote_cidr or remote_group_id. For any address, write remote_cidr = "0.0.0.0/0".',
    );
  },

  observe: ruleFacts,
  create: (input) => ({
    body: {
      direction: input.direction,
      protocol: input.protocol,
      portRangeMin: input.port_range_min ?? undefined,
      portRangeMax: input.port_range_max ?? undefined,
      remoteIpPrefix: input.remote_cidr || undefined,
      remoteGroupId: input.remote_group_id || undefined,
      description: input.description || undefined,
    },
  }),
  matches(rule, wanted) {
    const found = ruleFacts(rule);
    return (
      found.direction === wanted.direction &&
      found.protocol === wanted.protocol &&
      (found.port_range_min ?? 0) === (wanted.port_range_min ?? found.port_range_min ?? 0) &&
      (found.port_range_max ?? 0) === (wanted.port_range_max ?? found.port_range_max ?? 0) &&
      sameCidr(found.remote_cidr ?? "", wanted.remote_cidr ?? "") &&
      sameId(found.remote_group_id ?? "", wanted.remote_group_id ?? "")
    );
  },
});

import { allTimeouts, checkId, identifier, idType, parentId, required, sameIds, setOf, setting } from "../../engine";
import { groupsBody } from "./instance-groups";

export const instancePortSecurityGroups = setting({
  noun: "set of port security groups",
  doc: "The security groups of one network port of an instance. Do not also set `security_groups` on that instance. Destroying this resource sends no request, so the port keeps its groups.",
  key: ["instance_id", "port_id"],
  path: "/instances/{instance_id}/ports/{port_id}/security-groups",
  list: { path: "/instances/{instance_id}/security-groups", key: "ports", use: "read" },
  timeouts: allTimeouts("10m"),
  attributes: {
    id: identifier("`{instance_id}/{port_id}`."),
    instance_id: parentId(
      "frostmoln_instance",
      "Instance that the port belongs to.",
      "the resource manages one particular port",
    ),
    port_id: required(
      idType,
      "ID of one of the instance's network ports. No attribute of `frostmoln_instance` has it, but the list resource of this type finds an instance's ports.",
      { replace: "the resource manages one particular port", check: checkId },
    ),
    security_groups: required(setOf(idType), "Security groups of the port. `[]` removes them all.", {
      field: "securityGroupIds",
      absent: [],
      references: "frostmoln_security_group",
    }),
  },
  create: ({ security_groups }) => ({ body: groupsBody(security_groups) }),
  update: ({ input: { security_groups: ids }, path, change }) =>
    change({
      what: "the new security groups to show",
      send: { method: "PUT", path, body: groupsBody(ids) },
      isDone: ({ shown }) => sameIds(shown.security_groups ?? [], ids),
    }),
  delete: async () => {},
});

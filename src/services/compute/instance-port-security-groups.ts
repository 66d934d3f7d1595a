import { allTimeouts, checkId, identifier, idType, parentId, required, sameIds, setOf, setting } from "../../engine";
import { groupsBody } from "./instance-groups";

export const instancePortSecurityGroups = setting({
  noun: "set of port security groups",
  doc: "The security groups of one port of an instance. Leave `security_groups` out of that instance. Destroying this makes no request: the port keeps its groups.",
  key: ["instance_id", "port_id"],
  path: "/instances/{instance_id}/ports/{port_id}/security-groups",
  list: { path: "/instances/{instance_id}/security-groups", key: "ports", use: "read" },
  timeouts: allTimeouts("10m"),
  attributes: {
    id: identifier("`{instance_id}/{port_id}`."),
    instance_id: parentId("frostmoln_instance", "ID of the instance.", "it names another port"),
    port_id: required(idType, "ID of one of its ports.", { replace: "it names another port", check: checkId }),
    security_groups: required(setOf(idType), "IDs of the port's security groups. `[]` clears them.", {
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

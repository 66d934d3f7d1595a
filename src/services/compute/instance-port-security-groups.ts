import { allTimeouts, identifier, idType, keyed, parentId, required, sameIds, setOf } from "../../engine";
import { groupsBody } from "./instance-groups";

export const instancePortSecurityGroups = keyed({
  noun: "set of port security groups",
  doc: "The security groups of one port of an instance. Leave `security_groups` out of that instance. Destroying this makes no request: the port keeps its groups.",
  version: 1,
  key: ["instance_id", "port_id"],
  id: "{instance_id}/{port_id}",
  route: {
    path: "/instances/{instance_id}/ports/{port_id}/security-groups",
    list: { path: "/instances/{instance_id}/security-groups", key: "ports" },
    read: "list",
  },
  overwrites: true,
  timeouts: allTimeouts("10m"),
  attributes: {
    id: identifier("`{instance_id}/{port_id}`."),
    instance_id: parentId("ID of the instance.", "it names another port"),
    port_id: parentId("ID of one of its ports.", "it names another port"),
    security_groups: required(setOf(idType), "IDs of the port's security groups. `[]` clears them.", {
      field: "securityGroupIds",
      absent: [],
    }),
  },
  create: ({ security_groups }) => ({ body: groupsBody(security_groups) }),
  update: ({ input, path, step, write }) =>
    step(["security_groups"], () =>
      write({ method: "PUT", path, body: groupsBody(input.security_groups) }, ({ shown }) =>
        sameIds(shown.security_groups ?? [], input.security_groups),
      ),
    ),
  delete: async () => {},
});

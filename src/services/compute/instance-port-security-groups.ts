import type { Api } from "../../api/api";
import { path } from "../../api/endpoint";
import { sameId } from "../../api/ids";
import { perform } from "../../api/operations";
import { checkId, identifier, idType, sameIds } from "../../engine/ids";
import { objectResource } from "../../engine/object-resource";
import { allTimeouts } from "../../engine/timeouts";
import { required, setOf } from "../../framework";
import { findGroups, groupsBody } from "./instances";

type Place = { readonly instance_id: string | null; readonly port_id: string | null };

const idFor = ({ instance_id, port_id }: Place) => `${instance_id}/${port_id}`;

const store = (place: Place) => ({
  path: path`/instances/${place.instance_id}/ports/${place.port_id}/security-groups`,
  async find(api: Api) {
    const groups = await findGroups(api, place.instance_id ?? "");
    const port = groups?.ports.find(({ portId }) => sameId(portId, place.port_id));
    return port ? { id: idFor(place), groups: port.securityGroupIds } : null;
  },
});

export const instancePortSecurityGroups = objectResource({
  noun: "set of port security groups",
  doc: "The security groups of one port of an instance. Leave `security_groups` out of that instance. Destroying this makes no request: the port keeps its groups.",
  attributes: {
    id: identifier("`{instance_id}/{port_id}`."),
    instance_id: required(idType, "ID of the instance.", { replace: "it names another port", check: checkId }),
    port_id: required(idType, "ID of one of its ports.", { replace: "it names another port", check: checkId }),
    security_groups: required(setOf(idType), "IDs of the port's security groups. `[]` clears them."),
  },
  identity: ["instance_id", "port_id"],
  timeouts: allTimeouts("10m"),
  idFor,
  store,
  observe: ({ groups }) => ({ security_groups: groups }),

  create: ({ security_groups }) => ({ method: "PUT", body: groupsBody(security_groups) }),
  matches: ({ groups }, wanted) => sameIds(groups, wanted.security_groups ?? []),

  async update({ input, step }, { api, limit }) {
    const port = store(input);
    const request = { method: "PUT", path: port.path, body: groupsBody(input.security_groups) } as const;
    const holds = async (bounded: Api) => {
      const found = await port.find(bounded);
      return found !== null && sameIds(found.groups, input.security_groups);
    };
    await step(["security_groups"], () => perform(api, request, limit(), holds));
  },
  delete: async () => {},
});

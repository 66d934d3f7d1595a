// What other services may use of this one.
import * as v from "valibot";
import type { Api } from "../../api/api";
import { ApiError } from "../../api/api-error";
import { path } from "../../api/endpoint";
import { many, textOrNull } from "../../api/shapes";
import { mustExist } from "../../engine";

export { verifyFlavor } from "./flavors";
export { verifyImage } from "./images";
export { reportUserData, userDataLimit } from "./user-data-checks";

const instancePath = (id: string) => path`/instances/${id}`;
const Ports = v.object({ networks: many(v.object({ portId: textOrNull })) });
const portsOf = ({ networks }: v.InferOutput<typeof Ports>) => networks.flatMap(({ portId }) => portId ?? []);

export const verifyInstance = mustExist("instance", instancePath);

/** None if two reads agree that the instance is gone. */
export async function instancePorts(api: Api, id: string | null | undefined): Promise<string[]> {
  const found = id && ((await api.find(instancePath(id), Ports)) ?? (await api.find(instancePath(id), Ports)));
  return found ? portsOf(found) : [];
}

export async function requirePorts(api: Api, id: string): Promise<[string, ...string[]]> {
  const found = (await api.find(instancePath(id), Ports)) ?? (await api.get(instancePath(id), Ports));
  const [first, ...others] = portsOf(found);
  if (!first) throw new ApiError(`The instance ${id} has no port to attach an address to.`, { field: "instance_id" });
  return [first, ...others];
}

// What other services may use of this one.

import * as v from "valibot";
import type { Api } from "../../api/api";
import { ApiError } from "../../api/api-error";
import { path } from "../../api/endpoint";
import { many, textOrNull } from "../../api/shapes";

export { offeredFlavors } from "./flavors";
export { verifyImage } from "./images";
export { checkLikelyLimits } from "./likely-limits";
export { reportUserData } from "./user-data-checks";

const Ports = v.object({ networks: many(v.object({ portId: textOrNull })) });

/** None if the instance is gone. */
export async function instancePorts(api: Api, id: string | null | undefined): Promise<string[]> {
  const found = id ? await api.find(path`/instances/${id}`, Ports) : null;
  return found?.networks.flatMap(({ portId }) => portId ?? []) ?? [];
}

export async function requirePorts(api: Api, id: string): Promise<[string, ...string[]]> {
  const [first, ...others] = await instancePorts(api, id);
  if (first) return [first, ...others];
  throw new ApiError(`The instance ${id} does not exist, or has no port to attach an address to.`, {
    field: "instance_id",
  });
}

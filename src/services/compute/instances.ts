import * as v from "valibot";
import type { Api } from "../../api/api";
import { collection } from "../../api/collection";
import { many, someText, tags, text, textOrNull } from "../../api/shapes";

const Named = v.nullish(v.object({ name: textOrNull }));

const Instance = v.pipe(
  v.object({
    id: someText,
    name: text,
    status: textOrNull,
    flavorId: textOrNull,
    flavor: Named,
    imageId: textOrNull,
    image: Named,
    availabilityZone: textOrNull,
    keyName: textOrNull,
    networks: many(v.object({ networkId: textOrNull, subnetId: textOrNull, portId: textOrNull })),
    privateIps: many(text),
    publicIps: many(text),
    metadata: tags,
    createdAt: textOrNull,
  }),
  v.transform(({ metadata, ...instance }) => ({ ...instance, tags: metadata })),
);
export type Instance = v.InferOutput<typeof Instance>;

export const instances = collection({ path: "/instances", key: "instances", item: Instance });

/** What the resource and the data source both report. */
export const instanceFacts = (instance: Instance) => ({
  name: instance.name,
  flavor_name: instance.flavor?.name ?? null,
  image_name: instance.image?.name ?? null,
  zone: instance.availabilityZone,
  status: instance.status,
  private_ip: instance.privateIps[0] || null,
  public_ip: instance.publicIps[0] || null,
  created_at: instance.createdAt,
});

export const portsOf = ({ networks }: Instance): string[] => networks.flatMap(({ portId }) => portId ?? []);

const Groups = v.object({
  securityGroupIds: many(text),
  uniform: v.boolean(),
  ports: many(v.object({ portId: text, securityGroupIds: many(text) })),
});

export const groupsPath = (instanceId: string) => `${instances.pathOf(instanceId)}/security-groups`;

/** The instance's own body shows groups by internal names only. */
export const findGroups = (api: Api, instanceId: string) => api.find(groupsPath(instanceId), Groups);

/** The platform takes an empty list for a mistake unless the flag comes with it. */
export const groupsBody = (ids: readonly string[]) => ({
  securityGroupIds: ids,
  clearSecurityGroups: ids.length === 0 || undefined,
});

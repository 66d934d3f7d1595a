import { sameId } from "../../api/ids";
import { perform } from "../../api/operations";
import { hasId, sameIds } from "../../engine/ids";
import { objectResource } from "../../engine/object-resource";
import { instanceTags } from "../../engine/tag-families";
import { allTimeouts } from "../../engine/timeouts";
import { attributes } from "./instance-attributes";
import { deleteInstance } from "./instance-delete";
import { hashOf, planInstance, validateInstance, wasImported } from "./instance-plan";
import { resize } from "./instance-resize";
import { reviewFirstBoot } from "./instance-user-data";
import { findGroups, groupsBody, groupsPath, instanceFacts, instances } from "./instances";

const unlessEmpty = <T>(list: readonly T[] | null) => (list?.length ? list : undefined);

export const instance = objectResource({
  noun: "instance",
  doc: `A virtual machine. The [instance guide](../guides/instance.md) has the rules for resizing, importing and tags.

\`user_data\` and \`console_password\` sit unencrypted in state, so prefer their \`_wo\` forms. Give user data as plain text: base64 passes the API and then never runs. Dropping \`base64encode\` from a live instance's user data replaces it.`,
  attributes,
  tags: instanceTags,
  timeouts: allTimeouts("10m"),
  listed: instances,
  store: () => instances,
  validate: validateInstance,
  plan: planInstance,
  advice: () => ({
    AlreadyExists: "Names are unique within a VPC, so create_before_destroy needs a new name as well.",
    flavor_id:
      "The data source frostmoln_flavor checks a name at plan, before anything changes, and suggests the nearest.",
    image_id: "It takes an ID. The data source frostmoln_image finds one by name, and checks it at plan.",
  }),

  observe(found, prior, { importing, privateState }) {
    if (importing) privateState.set(wasImported, true);
    return {
      ...instanceFacts(found),
      flavor_id: found.flavorId ?? undefined,
      image_id: found.imageId ?? undefined,
      user_data_hash: prior.user_data_hash ?? hashOf(prior.user_data ?? null),
    };
  },

  confirms: ({ networks, keyName }) => ({
    vpc_id: networks.map(({ networkId }) => networkId),
    subnet_id: networks.map(({ subnetId }) => subnetId),
    ssh_key_names: [keyName],
  }),

  async readMore(id, prior, { api, warn, log }) {
    if (prior.security_groups === null) return {};
    const groups = await findGroups(api, id).catch((error: Error) => log("warn", error.message));
    if (!groups) return {};
    if (groups.uniform) return { security_groups: groups.securityGroupIds };
    warn(
      "The instance's ports have different security groups",
      `security_groups of "${prior.name}" keeps its configured value, and outside changes do not show. To manage ports one by one, use frostmoln_instance_port_security_groups.`,
      "security_groups",
    );
    return {};
  },

  create: (input, tags) => ({
    body: {
      name: input.name,
      flavorId: input.flavor_id,
      imageId: input.image_id,
      availabilityZone: input.zone || undefined,
      vpcId: input.vpc_id || undefined,
      subnetId: input.subnet_id || undefined,
      securityGroupIds: unlessEmpty(input.security_groups),
      sshKeyIds: unlessEmpty(input.ssh_key_names),
      userData: input.user_data_wo || input.user_data || undefined,
      consolePassword: input.console_password_wo || input.console_password || undefined,
      instanceAccess: input.instance_access || undefined,
      tags,
    },
  }),

  matches(found, { name, flavor_id, image_id, subnet_id }) {
    // An instance that is still being built may not show everything yet, so only a contradiction rules it out.
    const subnets = found.networks.flatMap(({ subnetId }) => subnetId ?? []);
    return (
      found.name === name &&
      (found.flavorId === null || found.flavorId === flavor_id) &&
      (found.imageId === null || sameId(found.imageId, image_id)) &&
      (!subnet_id || subnets.length === 0 || hasId(subnets, subnet_id))
    );
  },
  reviewCreate: reviewFirstBoot,

  async update({ id, input, step, save }, writing) {
    const { api, limit } = writing;
    await step(["flavor_id"], async () => {
      const { status, flavor_name } = instanceFacts(await resize(id, input.flavor_id, writing));
      save({ status, flavor_name });
    });
    await step(["security_groups"], () => {
      const ids = input.security_groups ?? [];
      return perform(api, { method: "PUT", path: groupsPath(id), body: groupsBody(ids) }, limit(), async (bounded) => {
        const groups = await findGroups(bounded, id);
        return groups?.uniform === true && sameIds(groups.securityGroupIds, ids);
      });
    });
    await step(["name", "tags"], (metadata) =>
      api.send({ method: "PATCH", path: instances.pathOf(id), body: { name: input.name, metadata } }),
    );
  },

  delete: (id, _, writing) => deleteInstance(id, writing),
});

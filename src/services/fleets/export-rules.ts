import { sameId } from "../../api/ids";
import { exportRules, fieldIn, type Stored, type Tenant, type TenantObject } from "../../engine";
import { launchTemplate } from "./launch-template";
import { scaleGroup } from "./scale-group";

type Group = TenantObject<Stored<typeof scaleGroup.declared>>;

/** The API marks no instance as a group's. So it goes by the name, the subnet and the age, up to the group's size. */
async function instancesOf({ name, createdAt, state }: Group, tenant: Tenant): Promise<TenantObject[]> {
  if (!state.current_size) return [];
  const inSubnets = await Promise.all(
    (state.subnet_ids ?? []).map((id) => tenant.where("frostmoln_instance", "subnet_id", id)),
  );
  const secondOf = (time: string | null) => Math.floor(Date.parse(time ?? "") / 1000);
  const named = inSubnets
    .flat()
    .filter((one) => one.name?.startsWith(`${name}-`) && !(secondOf(one.createdAt) < secondOf(createdAt)));
  if (named.length <= state.current_size) return named;

  const [template] = await tenant.where(launchTemplate, "id", state.launch_template_id);
  const alike = named.filter(
    (one) =>
      /^[\da-f]+$/.test(one.name?.slice(`${name}-`.length) ?? "") &&
      one.state.flavor_id === template?.state.flavor_id &&
      sameId(String(one.state.image_id), template?.state.image_id),
  );
  if (alike.length === state.current_size) return alike;
  throw new Error(
    `Cannot tell which ${state.current_size} of the ${named.length} instances named "${name}-…" are the scale group's, so all are exported. Delete the blocks of the group's own.`,
  );
}

export const rules = [
  exportRules(launchTemplate, {
    holds: { ssh_key_ids: "frostmoln_ssh_key" },
    variables: ({ reply }) => ({ user_data: Boolean(fieldIn(reply, "userData")) && "its user data" }),
  }),
  exportRules(scaleGroup, {
    owns: {
      frostmoln_instance: instancesOf,
      async frostmoln_lb_member(group, tenant) {
        const pools = (group.state.load_balancer_pool_ids ?? []).map((id) =>
          tenant.where("frostmoln_lb_member", "pool_id", id),
        );
        const addresses = new Set((await instancesOf(group, tenant)).map(({ state }) => state.private_ip));
        return (await Promise.all(pools)).flat().filter(({ state }) => addresses.has(state.address));
      },
    },
  }),
];

import { provider } from "./framework";
import { checkDefaultTags } from "./resources/platform/default-tags";
import { createPlatform, type PlatformProvider } from "./resources/platform/platform";
import { platformSettings } from "./resources/platform/settings";
import { type RemoteProvider, remoteSettings } from "./resources/remote/settings";

const attributes = { ...platformSettings, ...remoteSettings };

const flavors = () => import("./resources/compute/flavor-lookups");
const images = () => import("./resources/compute/image-lookups");
const network = () => import("./resources/network/lookups");
const storage = () => import("./resources/storage/lookups");

export const frostmoln = provider<typeof attributes, PlatformProvider & RemoteProvider>({
  source: "frostmoln/frostmoln",
  doc: "Takes a machine on the Frostmoln cloud from nothing to configured.",
  attributes,
  validate: checkDefaultTags,
  configure: (settings) => ({ settings, platform: createPlatform(settings) }),

  resources: {
    frostmoln_instance: async () => (await import("./resources/compute/instance")).instance,
    frostmoln_instance_port_security_groups: async () =>
      (await import("./resources/compute/instance-port-security-groups")).instancePortSecurityGroups,
    frostmoln_ssh_key: async () => (await import("./resources/compute/ssh-key")).sshKey,
    frostmoln_vpc: async () => (await import("./resources/network/vpc")).vpc,
    frostmoln_vpc_route: async () => (await import("./resources/network/vpc-route")).vpcRoute,
    frostmoln_subnet: async () => (await import("./resources/network/subnet")).subnet,
    frostmoln_gateway: async () => (await import("./resources/network/gateway")).gateway,
    frostmoln_security_group: async () => (await import("./resources/network/security-group")).securityGroup,
    frostmoln_security_group_rule: async () =>
      (await import("./resources/network/security-group-rule")).securityGroupRule,
    frostmoln_public_ip: async () => (await import("./resources/network/public-ip")).publicIp,
    frostmoln_public_ip_association: async () =>
      (await import("./resources/network/public-ip-association")).publicIpAssociation,
    frostmoln_volume: async () => (await import("./resources/storage/volume")).volume,
    frostmoln_volume_attachment: async () => (await import("./resources/storage/volume-attachment")).volumeAttachment,
    frostmoln_snapshot: async () => (await import("./resources/storage/snapshot")).snapshot,
    frostmoln_file: async () => (await import("./resources/remote/file")).file,
    frostmoln_remote_exec: async () => (await import("./resources/remote/remote-exec")).remoteExec,
  },

  dataSources: {
    frostmoln_instance: async () => (await import("./resources/compute/instance-lookup")).instanceLookup,
    frostmoln_flavor: async () => (await flavors()).flavorLookup,
    frostmoln_flavors: async () => (await flavors()).flavorsLookup,
    frostmoln_image: async () => (await images()).imageLookup,
    frostmoln_images: async () => (await images()).imagesLookup,
    frostmoln_regions: async () => (await import("./resources/compute/regions-lookup")).regionsLookup,
    frostmoln_vpc: async () => (await network()).vpcLookup,
    frostmoln_vpc_routes: async () => (await network()).vpcRoutesLookup,
    frostmoln_subnet: async () => (await network()).subnetLookup,
    frostmoln_gateway: async () => (await network()).gatewayLookup,
    frostmoln_public_ip: async () => (await network()).publicIpLookup,
    frostmoln_security_group: async () => (await network()).securityGroupLookup,
    frostmoln_security_group_rules: async () => (await network()).securityGroupRulesLookup,
    frostmoln_volume: async () => (await storage()).volumeLookup,
    frostmoln_volume_tiers: async () => (await storage()).volumeTiersLookup,
    frostmoln_cloudinit_config: async () => (await import("./resources/userdata/cloudinit-config")).cloudinitConfig,
    frostmoln_ct_config: async () => (await import("./resources/userdata/ct-config")).ctConfig,
  },

  actions: {
    frostmoln_instance_power: async () => (await import("./resources/compute/instance-power")).instancePower,
    frostmoln_remote_exec: async () => (await import("./resources/remote/remote-exec-action")).remoteExecAction,
  },

  functions: {
    cloud_config: async () => (await import("./resources/userdata/cloud-config-function")).cloudConfigFunction,
    ignition: async () => (await import("./resources/userdata/ignition-function")).ignitionFunction,
  },
});

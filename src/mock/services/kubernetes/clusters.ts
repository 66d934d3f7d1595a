import * as v from "valibot";
import type { Call } from "../../http/call";
import type { CreateContext } from "../../kind/definition";
import { byTag, kind } from "../../kind/kind";
import { target } from "../../kind/locate";
import { newUuid } from "../../platform/random";
import { newRecord } from "../../platform/record";
import { invalid, optionalText, raise, requiredText, wrongState } from "../../platform/refusal";
import { REGIONS } from "../../platform/regions";
import { json } from "../../platform/reply";
import { optionalTags, strictTags } from "../../platform/tags";
import { shownStatus } from "../../platform/wire";
import { addPort, ports, publicIps, subnets, vpcs } from "../network/shared";
import { rootCertificate } from "../tenant/shared";
import { addonRoutes, choosePins } from "./addons";
import { ADDONS, TIERS, VERSIONS } from "./catalog";
import { clusterControl } from "./cluster-control";
import { deleteRoutes } from "./cluster-delete";
import { newPool } from "./node-pools";
import { checkWindowPermission, guard, requirePermission } from "./permissions";
import { type Cluster, clusters, clusterWire, endpointOf, pools } from "./records";
import { hasHardTaint, maintenanceWindow, poolFields } from "./schemas";
import { settings } from "./settings";
import { patchOf, upgrade } from "./upgrade";

const refused = v.optional(v.never());

const clusterSchema = v.object({
  name: requiredText,
  vpcId: requiredText,
  subnetId: requiredText,
  kubernetesVersion: optionalText,
  controlPlaneTier: optionalText,
  region: optionalText,
  addons: v.nullish(v.array(v.string()), () => ADDONS.filter(({ isDefault }) => isDefault).map(({ key }) => key)),
  versions: optionalTags,
  tags: optionalTags,
  maintenanceWindow: v.nullish(maintenanceWindow, () => ({
    days: ["sun" as const],
    startTime: "02:00",
    durationHours: 6,
    timeZone: "Europe/Stockholm",
  })),
  initialNodePool: v.pipe(
    v.object({ ...poolFields, tags: refused }),
    v.check((pool) => !hasHardTaint(pool), "takes only PreferNoSchedule taints"),
  ),
  publicIpId: optionalText,
  scheme: refused,
  ingressScheme: refused,
  ingressPublicIpId: refused,
});

function makeCluster(input: v.InferOutput<typeof clusterSchema>, { tenant, tags }: CreateContext<Cluster>): Cluster {
  const { kubernetesDefaultVersion, kubernetesTakesPublicIp } = settings.of(tenant);
  const { kubernetesVersion = kubernetesDefaultVersion, controlPlaneTier = "development", region = "sweden" } = input;
  if (!VERSIONS.some(({ version, status }) => version === kubernetesVersion && status !== "eol")) {
    throw invalid("kubernetesVersion", `${kubernetesVersion} is not offered`);
  }
  const tier = TIERS.find(({ key }) => key === controlPlaneTier) ?? raise(invalid("controlPlaneTier", "is not a tier"));
  if (!REGIONS.some(({ id }) => id === region)) throw invalid("region", `${region} is not a region`);
  const vpc = vpcs.find(tenant, input.vpcId) ?? raise(invalid("vpcId", "no such VPC"));
  const subnet = subnets.find(tenant, input.subnetId);
  if (subnet?.vpc !== vpc) throw invalid("subnetId", "no such subnet in this VPC");
  if (input.publicIpId && !kubernetesTakesPublicIp) throw invalid("publicIpId", "is no longer accepted");
  const publicIp = input.publicIpId && publicIps.require(tenant, input.publicIpId).address;
  const pins = choosePins(input.addons, input.versions);

  const cluster: Cluster = {
    ...newRecord(tenant, "creating", { name: input.name, tags }),
    vpcId: vpc.id,
    subnetId: subnet.id,
    port: addPort(tenant, { subnet }),
    publicIp,
    kubernetesVersion,
    controlPlaneVersion: patchOf(kubernetesVersion),
    controlPlaneTier,
    haEnabled: tier.haEnabled,
    region,
    pins,
    applied: new Map(pins),
    maintenanceWindow: input.maintenanceWindow,
    pendingMaintenance: [],
    volumes: [],
  };
  const { name = "default" } = input.initialNodePool;
  const pool = newPool(tenant, cluster, { ...input.initialNodePool, name }, { ...tags });
  pools.add(tenant, { ...pool, isInitial: true, platformMade: true });
  return cluster;
}

clusters.onRemove((tenant, cluster) => ports.remove(tenant, cluster.port));

function kubeconfig(call: Call) {
  const cluster = target(clusters, call);
  const status = shownStatus(cluster);
  if (status !== "running" && status !== "upgrading") throw wrongState(`the cluster is ${status}`);
  const endpoint = endpointOf(cluster);
  const token = `mock-admin-${settings.of(call.tenant).kubeconfigReissued ? newUuid(call.tenant.settings) : cluster.id}`;
  const lines = [
    "apiVersion: v1",
    "kind: Config",
    `clusters: [{name: mock, cluster: {server: "${endpoint}", certificate-authority-data: ${btoa(rootCertificate)}}}]`,
    `users: [{name: admin, user: {token: ${token}}}]`,
    "contexts: [{name: mock, context: {cluster: mock, user: admin}}]",
    "current-context: mock",
  ];
  return json({ endpoint, kubeconfig: cluster.kubeconfig ?? `${lines.join("\n")}\n` });
}

export const clusterKind = kind(clusters, {
  name: "kubernetesClusters",
  path: "/kubernetes-clusters",
  wire: clusterWire,
  tagRules: strictTags,
  guard,
  create: {
    mode: "status",
    body: clusterSchema,
    check(_input, { call }) {
      if (!call) return;
      requirePermission(call, "kubernetes:kubernetes-clusters:create");
      checkWindowPermission(call);
    },
    make: makeCluster,
    readyStatus: "running",
    done(cluster, tenant) {
      for (const pool of pools.all(tenant, cluster)) if (pool.status === "creating") pool.status = "active";
    },
  },
  list: {
    key: "clusters",
    paging: "offset",
    filters: { status: (cluster, status) => shownStatus(cluster) === status, tag: byTag },
  },
  update: {
    method: "PUT",
    body: v.object({
      name: v.nullish(requiredText),
      tags: optionalTags,
      maintenanceWindow: v.nullish(maintenanceWindow),
    }),
    check: (_cluster, _input, call) => checkWindowPermission(call),
    apply(cluster, input) {
      cluster.maintenanceWindow = input.maintenanceWindow ?? cluster.maintenanceWindow;
    },
  },
  routes: {
    ...addonRoutes,
    ...deleteRoutes,
    "GET /kubernetes-clusters/:id/kubeconfig": kubeconfig,
    "POST /kubernetes-clusters/:id/upgrade": upgrade,
  },
  control: clusterControl,
});

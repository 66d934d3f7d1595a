import { NODE_FLAVOR, seedCluster, seedPlace, WINDOW } from "./seed";

export default {
  kubernetes_cluster: {
    kind: "kubernetesClusters",
    untested: {
      initial_node_pool: "The pool is another object in the mock. cluster.test.ts scales and tags it.",
      public_ip_id: "A new cluster cannot have one. cluster.test.ts adds and removes it.",
    },
    notImported: ["addon_versions"],
    olderState: (attributes) => ({ ...attributes, scheme: "public", ingress_scheme: "internal" }),
    seen: {
      version: ({ kubernetesVersion }) => kubernetesVersion,
      maintenance_window: ({ maintenanceWindow: { days, startTime, durationHours, timeZone } }) => ({
        days,
        start_time: startTime,
        duration_hours: durationHours,
        time_zone: timeZone,
      }),
      addon_versions: ({ versions }) => ({ "external-dns": versions["external-dns"] }),
    },
    setUp: async (mock) => ({
      values: {
        name: "it",
        ...(await seedPlace(mock)),
        version: "1.34",
        addons: ["external-dns"],
        initial_node_pool: { flavor_id: NODE_FLAVOR, node_count: 2 },
      },
      updates: {
        name: "renamed",
        version: "1.35",
        addons: ["cert-manager", "external-dns"],
        addon_versions: { "external-dns": "v2.1.0" },
        maintenance_window: { ...WINDOW, days: ["wed"] },
      },
      local: { retained_volumes_on_destroy: "keep", store_kubeconfig: false },
      refused: { version: "1.33" },
      replacements: { control_plane_tier: "production" },
    }),
  },
  kubernetes_node_pool: {
    kind: "kubernetesNodePools",
    setUp: async (mock) => ({
      values: {
        cluster_id: (await seedCluster(mock, { name: "for-pools" })).id,
        name: "it",
        flavor_id: NODE_FLAVOR,
        node_count: 2,
        labels: { "example.com/role": "batch" },
        taints: [{ key: "batch", value: "yes", effect: "NoSchedule" }],
      },
      updates: { node_count: 3 },
      replacements: { flavor_id: "k8s.gp1.large", labels: { other: "" } },
    }),
  },
  workload_identity_binding: {
    kind: "workloadIdentityBindings",
    untested: { scopes: "The platform takes no new ones. binding.test.ts covers those of an older binding." },
    setUp: async (mock) => ({
      values: {
        cluster_id: (await seedCluster(mock, { name: "for-bindings" })).id,
        namespace: "apps",
        service_account: "it",
      },
      replacements: { namespace: "other" },
    }),
  },
};

import type { ApiService } from "../../engine";

export const kubernetes: ApiService = {
  resources: {
    frostmoln_kubernetes_cluster: async () => (await import("./cluster")).cluster,
    frostmoln_kubernetes_node_pool: async () => (await import("./node-pool")).nodePool,
    frostmoln_workload_identity_binding: async () => (await import("./binding")).binding,
  },
  dataSources: {
    frostmoln_kubernetes_addon_versions: async () => (await import("./catalogs")).addonVersionsLookup,
    frostmoln_kubernetes_addons: async () => (await import("./catalogs")).addonsLookup,
    frostmoln_kubernetes_cluster: async () => (await import("./cluster-lookup")).clusterLookup,
    frostmoln_kubernetes_cluster_addons: async () => (await import("./addons")).clusterAddonsLookup,
    frostmoln_kubernetes_cluster_kubeconfig: async () => (await import("./kubeconfig-lookup")).kubeconfigLookup,
    frostmoln_kubernetes_flavors: async () => (await import("./catalogs")).flavorsLookup,
    frostmoln_kubernetes_tiers: async () => (await import("./catalogs")).tiersLookup,
    frostmoln_kubernetes_versions: async () => (await import("./catalogs")).versionsLookup,
  },
  ephemeralResources: {
    frostmoln_kubernetes_cluster_kubeconfig: async () => (await import("./kubeconfig-lookup")).ephemeralKubeconfig,
  },
  exportRules: async () => (await import("./export-rules")).rules,
};

import type { ApiService } from "../../engine";

export const balancers: ApiService = {
  resources: {
    frostmoln_load_balancer: async () => (await import("./load-balancer")).loadBalancer,
    frostmoln_lb_listener: async () => (await import("./listener")).listener,
    frostmoln_lb_pool: async () => (await import("./pool")).pool,
    frostmoln_lb_member: async () => (await import("./member")).member,
    frostmoln_lb_health_monitor: async () => (await import("./health-monitor")).healthMonitor,
  },
  dataSources: {
    frostmoln_load_balancer: async () => (await import("./load-balancer")).loadBalancerLookup,
  },
  exportRules: async () => (await import("./export-rules")).rules,
};

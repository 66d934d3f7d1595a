import type { ApiService } from "../../engine";

export const webservers: ApiService = {
  resources: {
    frostmoln_nginx_instance: async () => (await import("./instance")).nginxInstance,
    frostmoln_apache_instance: async () => (await import("./instance")).apacheInstance,
    frostmoln_webserver_domain: async () => (await import("./domain")).webserverDomain,
    frostmoln_webserver_deployment: async () => (await import("./deployment")).webserverDeployment,
  },
  dataSources: {
    frostmoln_nginx_instance: async () => (await import("./instance")).nginxLookup,
    frostmoln_apache_instance: async () => (await import("./instance")).apacheLookup,
  },
  exportRules: async () => (await import("./export-rules")).rules,
};

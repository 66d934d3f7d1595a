import { exportRules } from "../../engine";
import { managedExportRules } from "../managed/shared";
import { webserverDomain } from "./domain";
import { apacheInstance, nginxInstance } from "./instance";

export const rules = [
  ...[nginxInstance, apacheInstance].map((server) =>
    exportRules(server, {
      ...managedExportRules,
      addresses: ["private_ip", "public_ip"],
      defaults: { php_enabled: false, public: false },
      arguments: () => ({ tls_enabled: null }),
      notShown: "its content, or whether it has any. Add a frostmoln_webserver_deployment for that",
    }),
  ),
  exportRules(webserverDomain, { defaults: { is_default: false }, arguments: () => ({ tls_enabled: null }) }),
];

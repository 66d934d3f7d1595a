import { exportRules, type Tenant } from "../../engine";
import { cache } from "./cache";
import { credential } from "./credential";
import { containerRegistry } from "./registry";
import { retention } from "./retention";

const after = (_: unknown, tenant: Tenant) => tenant.all(containerRegistry);

export const rules = [
  exportRules(containerRegistry, { label: () => "tenant" }),
  exportRules(retention, { after, label: () => "tenant" }),
  exportRules(credential, { after, notShown: "its secret, so secret is null" }),
  exportRules(cache, {
    after,
    variables: () => ({
      username: "the user name at the upstream, if it logs in",
      password: "the password at the upstream, if it logs in",
    }),
  }),
];

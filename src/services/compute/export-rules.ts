import { exportRules } from "../../engine";
import { instance } from "./instance";
import { instancePortSecurityGroups } from "./instance-port-security-groups";
import { powerStateOf } from "./instance-power-state";
import { sshKey, sshKeyNames } from "./ssh-key";

export const rules = [
  exportRules(instance, {
    addresses: ["private_ip"],
    arguments: ({ status }) => (powerStateOf(status) === "stopped" ? { power_state: "stopped" } : {}),
    notShown: "its user data, console password and instance_access, and any SSH key but one",
  }),

  exportRules(instancePortSecurityGroups, {
    // Where all ports agree, the instance's own argument has the groups.
    leftOut: ({ parent, state }) => Boolean(parent?.state.security_groups) || state.security_groups?.length === 0,
  }),

  exportRules(sshKey, {
    identify: async ({ api }) => (await sshKeyNames(api)).map((known) => ({ known })),
  }),
];

import { reversed } from "../../platform/spellings";
import type { Service } from "../../service";
import { groupKind } from "./groups";
import { settings } from "./settings";
import { templateKind } from "./templates";

export const fleets: Service = {
  name: "fleets",
  kinds: [templateKind, groupKind],
  settings,
  spellings: { sshKeyIds: reversed, securityGroupIds: reversed, subnetIds: reversed, loadBalancerPoolIds: reversed },
};

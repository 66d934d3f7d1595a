import { fullVersion } from "../../platform/spellings";
import type { Service } from "../../service";
import { brokerKind } from "./brokers";
import { permissionKind } from "./permissions";
import { settings } from "./settings";
import { userKind, vhostKind } from "./vhosts-and-users";

export const messaging: Service = {
  name: "messaging",
  kinds: [brokerKind, vhostKind, userKind, permissionKind],
  settings,
  quotas: ["messagingInstances"],
  spellings: { typeVersion: fullVersion, engineVersion: fullVersion },
};

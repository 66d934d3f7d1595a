import { addressSet, reversed, text } from "../../platform/spellings";
import type { Service } from "../../service";
import { apiKeyKind } from "./api-keys";
import { attachmentKind, groupKind } from "./attachments";
import { policyKind } from "./policies";
import { scopeRoutes } from "./scopes";
import { settings } from "./settings";

export const access: Service = {
  name: "access",
  kinds: [apiKeyKind, policyKind, attachmentKind, groupKind],
  routes: scopeRoutes,
  settings,
  spellings: {
    operations: reversed,
    targets: reversed,
    scopes: reversed,
    "frn:sourceIp": addressSet,
    expiresAt: text((time) => time.replace(/Z$/, "+00:00")),
  },
};

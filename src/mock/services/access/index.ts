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
};

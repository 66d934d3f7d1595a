import { serviceSettings, toggle } from "../../platform/settings";

export const settings = serviceSettings({
  apiKeyScopesRetired: toggle(true, "With false, an API key needs at least one scope, as it did for v0.36.2."),
  policiesNeedLogin: toggle(true, "With false, an API key may write and attach policies too."),
  attachmentFilterIgnored: toggle(false, "The list of a policy's attachments ignores its filter, as older servers do."),
});

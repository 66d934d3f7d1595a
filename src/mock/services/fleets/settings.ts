import { choice, serviceSettings, toggle } from "../../platform/settings";

export const settings = serviceSettings({
  launchTemplateList: choice(
    ["data", "launchTemplates", "notRouted"],
    "The key of the list of templates, if it exists.",
  ),
  fleetsIgnoreEmpty: toggle(false, "An empty list or metadata in a template's or a group's PATCH changes nothing."),
  scaleGroupStatus: choice(["active", "provisioning"], "The status of a group once its create has completed."),
  scaleGroupPatch: choice(
    ["atOnce", "late", "operation"],
    "With late, a group's PATCH shows after operationTime. With operation, its reply also names an operation.",
  ),
});

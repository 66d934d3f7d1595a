import { choice, serviceSettings, toggle } from "../../platform/settings";

export const settings = serviceSettings({
  launchTemplateList: choice(
    ["data", "launchTemplates", "notRouted"],
    "The key of the list of templates, if it exists.",
  ),
  fleetsIgnoreEmpty: toggle(false, "An empty list or metadata in a template's or a group's PATCH changes nothing."),
  scaleGroupPatch: choice(
    ["atOnce", "late", "operation"],
    "With late, a group's PATCH shows after operationTime. With operation, its reply also names an operation.",
  ),
});

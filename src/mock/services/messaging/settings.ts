import { choice, count, serviceSettings, setting } from "../../platform/settings";

export const settings = serviceSettings({
  messagingFailureReason: choice(
    ["BROKER_REFUSED", "OUTCOME_UNKNOWN", "IN_FLIGHT"],
    "The failureReason of a vhost, user or permission whose operation a fault has failed or cancelled.",
  ),
  messagingOverlap: choice(
    ["queue", "fail"],
    "With fail, a change that overlaps another on its broker ends IN_FLIGHT.",
  ),
  messagingObjectLimit: setting(count, 100, "Vhosts, and likewise users, that one broker may have."),
});

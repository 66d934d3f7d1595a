import { bool, computed, listOf, lookupOf, nullable, nullableString, object, string } from "../../engine";
import { clusters } from "./cluster-attributes";

const pending = {
  kind: computed(string, "`control_plane` or `workers`."),
  deadline: computed(nullableString, "When it is done at the latest, in a window or not."),
};

const maintenance = {
  enforced: computed(bool, "Whether the platform keeps to the maintenance window."),
  next_window_start: computed(nullableString, "When the next window opens."),
  pending: computed(listOf(object(pending)), "The work that waits for a window."),
};

export const clusterLookup = lookupOf(clusters, {
  doc: "An existing Kubernetes cluster, by its ID or its name. It holds no credential.",
  by: ["id", "name"],
  emptyTags: true,
  attributes: { maintenance: computed(nullable(object(maintenance)), "The patching that the platform has planned.") },
});

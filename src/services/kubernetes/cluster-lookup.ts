import { bool, computed, listOf, lookupOf, nullable, nullableString, object, string } from "../../engine";
import { clusters } from "./cluster-attributes";

const pending = {
  kind: computed(string, "What is patched: `control_plane` or `workers`."),
  deadline: computed(nullableString, "Time by which the platform does the work, even outside a maintenance window."),
};

const maintenance = {
  enforced: computed(bool, "Whether the platform keeps to the maintenance window."),
  next_window_start: computed(nullableString, "When the next window opens."),
  pending: computed(listOf(object(pending)), "Patches that are waiting for a maintenance window."),
};

export const clusterLookup = lookupOf(clusters, {
  doc: "An existing Kubernetes cluster, by its ID or its name. It holds no credential.",
  by: ["id", "name"],
  emptyTags: true,
  attributes: { maintenance: computed(nullable(object(maintenance)), "The patching that the platform has planned.") },
});

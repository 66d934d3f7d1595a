import { exportRules } from "../../engine";
import { binding } from "./binding";
import { cluster } from "./cluster";
import { readVolumes } from "./cluster-delete";

export const rules = [
  exportRules(cluster, {
    owns: {
      async frostmoln_volume({ importId: id }, tenant) {
        const { volumes } = await readVolumes(tenant.api, cluster.pathOf({ id }));
        return (await Promise.all(volumes.map((one) => tenant.where("frostmoln_volume", "id", one.volumeId)))).flat();
      },
      frostmoln_load_balancer: ({ state }, tenant) =>
        tenant.where("frostmoln_load_balancer", "id", state.load_balancer_id),
    },
    notShown: "which versions of addons you have pinned, so addon_versions is left out",
  }),
  exportRules(binding, { label: ["namespace", "service_account"] }),
];

import { list } from "../../http/list";
import type { Service } from "../../service";
import { settings } from "./settings";
import { snapshotKind } from "./snapshots";
import { VOLUME_TIERS } from "./tiers";
import { volumeKind } from "./volumes";

export const storage: Service = {
  name: "storage",
  kinds: [volumeKind, snapshotKind],
  routes: { "GET /v1/volume-tiers": (call) => list(call, VOLUME_TIERS, (tier) => tier.listing, { key: "data" }) },
  settings,
  quotas: ["volumes"],
};

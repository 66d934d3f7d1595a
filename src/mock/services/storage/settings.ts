import { choice, serviceSettings } from "../../platform/settings";

export const settings = serviceSettings({
  storageSizeFields: choice(
    ["all", "noMinimum", "zero", "none"],
    "With noMinimum, snapshots lack minVolumeSizeGb. With zero or none, that and every sizeBytes is 0 or absent.",
  ),
});

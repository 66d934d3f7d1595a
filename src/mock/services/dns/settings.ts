import { duration, serviceSettings, toggle } from "../../platform/settings";

export const settings = serviceSettings({
  dnsPendingTime: duration(30_000, "How long a zone is pending after one of its records is written."),
  dnsBareZoneUpdates: toggle(false, "The reply to a zone's PUT has recordCount 0 and no nameServers."),
  dnsSameNameServers: toggle(
    false,
    "Every zone gets the same name servers. With false, each new zone gets the next set.",
  ),
});

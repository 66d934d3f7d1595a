import type { Routes } from "../../http/call";
import { json } from "../../platform/reply";
import { images, instances } from "../compute/shared";
import { publicIps } from "../network/shared";
import { volumes } from "../storage/shared";
import { settings } from "./settings";

const sum = (numbers: number[]) => numbers.reduce((total, one) => total + one, 0);

/** A limit is that of the `quota` setting if it has one. The others are only reported. */
export const quotaRoutes: Routes = {
  "GET /quotas-report": ({ tenant }) => {
    const { quota } = tenant.settings;
    const flavors = instances.all(tenant).map(({ flavor }) => flavor);
    const row = (resourceType: string, limit: number, used: number | null, unit = "count") => ({
      ...{ resourceType, limit, used, unit },
    });
    const quotas = [
      row("instance", quota.instances ?? 100, flavors.length),
      row("vcpu", quota.vcpus ?? 400, sum(flavors.map(({ vcpus }) => vcpus))),
      row("ram", 819_200, sum(flavors.map(({ memory }) => memory)), "mb"),
      row("volume", quota.volumes ?? 100, volumes.count(tenant)),
      row("public_ip", quota.publicIps ?? 20, publicIps.count(tenant)),
      row("registry_storage", 100, null, "gb"),
      ...settings.of(tenant).extraQuotaRows,
    ];
    return json({ report: { quotas } });
  },
  "GET /quotas": ({ tenant }) => json({ images: tenant.settings.quota.images ?? 20, imageStorageGb: 500 }),
  "GET /quotas/usage": ({ tenant }) => {
    if (!settings.of(tenant).sendImageUsage) return json({ images: null });
    const own = images.all(tenant).filter(({ platformMade }) => !platformMade);
    return json({ images: own.length, imageStorageGb: sum(own.map(({ minDisk }) => minDisk)) });
  },
};

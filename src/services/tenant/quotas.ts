import * as v from "valibot";
import { many, numberOrZero, someText, textOrEmpty } from "../../api/shapes";
import { computed, lookup, mapOf, nullable, number, object, string } from "../../engine";

const numberOrNull = v.nullish(v.number(), null);

const Report = v.object({
  report: v.object({
    quotas: many(v.object({ resourceType: someText, limit: numberOrZero, used: numberOrNull, unit: textOrEmpty })),
  }),
});
const ImageLimits = v.object({ images: numberOrZero, imageStorageGb: numberOrZero });
const ImageUsage = v.object({ images: numberOrNull, imageStorageGb: numberOrNull });

const quota = object({
  limit: computed(number, "The most that the tenant may have. 0 means that none are allowed."),
  used: computed(nullable(number), "Amount in use, or null if the platform does not say."),
  unit: computed(string, "Unit of `limit` and `used`, such as `count`, `gb` or `mb`."),
});

export const quotasLookup = lookup({
  noun: "quotas",
  doc: "The tenant's limits, and how much of each is used.",
  attributes: {
    quotas: computed(mapOf(quota), "The quotas by kind, such as `vcpu`, `ram`, `volume`, `image` or `image_storage`."),
  },
  async read(_, api) {
    const [{ report }, limits, usage] = await Promise.all([
      api.get("/quotas-report", Report),
      api.get("/quotas", ImageLimits),
      api.get("/quotas/usage", ImageUsage),
    ]);
    const quotas = new Map(report.quotas.map(({ resourceType, ...row }) => [resourceType, row]));
    quotas.set("image", { limit: limits.images, used: usage.images, unit: "count" });
    quotas.set("image_storage", { limit: limits.imageStorageGb, used: usage.imageStorageGb, unit: "gb" });
    return { quotas };
  },
});

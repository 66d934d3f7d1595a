import { list, type Routes, show, type Wire } from "../http/call";
import { FLAVORS, GIB, type Image, REGIONS, VOLUME_TIERS } from "../platform/catalog";
import { omitEmpty } from "../platform/wire";

export const imageWire: Wire<Image> = (image, spell) =>
  omitEmpty({ ...image, id: spell("img", image.id), minDiskBytes: image.minDisk * GIB });

export const catalogRoutes: Routes = {
  "GET /flavors": (call) => list(call, "flavors", FLAVORS, omitEmpty),
  "GET /regions": (call) => list(call, "data", REGIONS, (region) => region),
  "GET /volume-tiers": (call) => list(call, "data", VOLUME_TIERS, (tier) => tier.listing),
};

export const imageRoutes: Routes = {
  "GET /images": (call) => list(call, "images", call.tenant.images.values(), imageWire),
  "GET /images/:id": (call) => show(call, call.tenant.images.require(call.id), imageWire),
};

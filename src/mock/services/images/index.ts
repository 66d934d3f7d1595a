import type { Service } from "../../service";
import { receiveImage } from "./forms";
import { imageKind } from "./images";
import { settings } from "./settings";

/** Adds writes to the images that `compute` lists. */
export const images: Service = {
  name: "images",
  kinds: [imageKind],
  // v0.36.2 writes to /v1/images, which is the caller's home tenant.
  routes: Object.fromEntries(imageKind.routes.map(([route, handle]) => [route.replace(" /", " /v1/"), handle])),
  uploads: { "POST /images/:id": receiveImage },
  settings,
  quotas: ["images", "stagedImages"],
};

import type { TagFamily } from "../../engine";

/** No limit is known for templates and groups, and no key that the platform reserves. */
export const fleetTags: TagFamily = { reserved: /(?!)/ };

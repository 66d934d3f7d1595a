import type { TagFamily } from "../../engine";

export const storageTags: TagFamily = { reserved: /^frostmoln[_-]|^(request|customer|project)-id$/, field: "metadata" };

import { exportRules, tagsIn } from "../../engine";
import { defaultTags } from "./default-tags";
import { tagColor } from "./tag-color";

export const rules = [
  exportRules(defaultTags, {
    leftOut: ({ state }) => !state.tags?.size,
    label: () => "tenant",
    // In a copy, an object that is made later would get the defaults that this one lacks.
    async after({ state }, tenant) {
      const keys = [...(state.tags?.keys() ?? [])];
      return (await tenant.everything()).filter((object) => {
        const own = tagsIn(object.state.tags_all);
        return own !== null && keys.some((key) => !own.has(key));
      });
    },
  }),
  exportRules(tagColor, { label: ["key", "value"], arguments: () => ({ organization_id: null }) }),
];

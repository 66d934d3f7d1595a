import * as v from "valibot";
import { listAll } from "../../api/paging";
import { text, textOrEmpty } from "../../api/shapes";
import { exportRules } from "../../engine";
import { image } from "./image";

const item = v.object({ id: text, name: textOrEmpty, visibility: textOrEmpty });

export const rules = [
  exportRules(image, {
    defaults: { min_disk_gb: 0, min_ram_mb: 0 },
    variables: ({ state }) => ({ source_file: `the path of its disk file, in the format ${state.disk_format}` }),
    // Only a name that no other image has finds it. A release would come to mean a newer image, and replace instances.
    async lookups({ api }) {
      const all = await listAll(api, { path: "/images", key: "images", item });
      const isOnlyOne = (name: string) => name !== "" && all.filter((other) => other.name === name).length === 1;
      return all
        .filter(({ visibility }) => visibility === "public")
        .map(({ id, name }) => ({ id, name, by: isOnlyOne(name) ? "name" : "id" }));
    },
  }),
];

import { fullVersion } from "../../platform/spellings";
import type { Service } from "../../service";
import { cacheKind } from "./caches";

export const caches: Service = {
  name: "caches",
  kinds: [cacheKind],
  quotas: ["caches"],
  spellings: { typeVersion: fullVersion, engineVersion: fullVersion },
};

import type { Service } from "../../service";
import { recordKind } from "./record-sets";
import { settings } from "./settings";
import { respellValues } from "./values";
import { zoneKind } from "./zones";

export const dns: Service = {
  name: "dns",
  kinds: [zoneKind, recordKind],
  settings,
  spellings: { records: respellValues },
};

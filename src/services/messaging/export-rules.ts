import { exportRules } from "../../engine";
import { managedExportRules } from "../managed/shared";
import { broker } from "./instance";
import { permission } from "./permission";

export const rules = [
  exportRules(broker, { ...managedExportRules, defaults: { persistence_mode: "persistent" } }),
  exportRules(permission, { label: ["vhost"] }),
];

import { exportRules } from "../../engine";
import { apiKey, hasEnded } from "./api-key";
import { attachment } from "./attachment";
import { policy } from "./policy";

export const rules = [
  exportRules(apiKey, {
    leftOut: ({ status }) => hasEnded(status) && `it is ${status}`,
    notShown: "the key itself, so key is null",
  }),
  exportRules(policy, { holds: { document: "json" } }),
  exportRules(attachment, { label: ["attachee_id"] }),
];

import { exportRules } from "../../engine";
import { PENDING_DELETION } from "./attributes";
import { DEFAULTS, secret } from "./secret";

export const rules = [
  exportRules(secret, {
    leftOut: ({ status }) => status === PENDING_DELETION && "it has been deleted",
    defaults: DEFAULTS,
    variables: () => ({ secret_value: "its value" }),
  }),
];

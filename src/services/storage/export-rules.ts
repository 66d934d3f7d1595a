import { exportRules, fieldIn } from "../../engine";
import { volume } from "./volume";
import { volumeAttachment } from "./volume-attachment";

export const rules = [
  exportRules(volume, {
    leftOut: ({ reply, state }) =>
      fieldIn(reply, "bootable") === true &&
      /^\/dev\/[sv]da$/.test(state.device_path ?? "") &&
      "it is the root disk of an instance",
    defaults: { encrypted: false },
  }),
  exportRules(volumeAttachment, { label: ["instance_id"] }),
];

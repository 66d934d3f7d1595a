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
  exportRules(volumeAttachment, {
    // The list of volumes shows which are attached, which saves a request for each of the others.
    identify: async (tenant) =>
      (await tenant.all(volume))
        .filter(({ state }) => state.attached_to)
        .map((parent) => ({ parent, known: { volume_id: parent.state.id, instance_id: parent.state.attached_to } })),
    label: ["instance_id"],
  }),
];

import * as v from "valibot";
import { identifier, isRefusal, nonZero, optional, setting, UNKNOWN, wholeNumber } from "../../engine";
import { enableFirst, isNotEnabled } from "./common";

const RULES = ["keep_last_tagged", "delete_untagged_after_days"] as const;

export const retention = setting({
  noun: "retention policy",
  doc: "The rules by which the tenant's registry deletes old images each night. Deleted images cannot be restored.",
  notes:
    "It covers every repository, but no cache. Creating it overwrites any retention policy that the tenant has. If the platform cannot show the rules of an existing policy, the provider sees no rules, and the next apply overwrites that policy too.",
  key: [],
  path: "/registry/retention",
  extra: v.object({ configured: v.boolean() }),
  attributes: {
    id: identifier("ID of the tenant."),
    keep_last_tagged: optional(nonZero, "How many of the newest tagged images each repository keeps.", {
      check: wholeNumber(1, 1000),
    }),
    delete_untagged_after_days: optional(nonZero, "Number of days after which an image without a tag is deleted.", {
      check: wholeNumber(1, 365),
    }),
  },

  validate(config, { error }) {
    if (RULES.some((name) => config[name] !== null)) return;
    error("A retention policy needs a rule", `Set ${RULES.join(" or ")}. To keep all images, remove the resource.`);
  },
  plan({ prior, planned, warn }) {
    const tightened = RULES.filter((name) => {
      const value = planned[name];
      return value === UNKNOWN || (value !== null && value < (prior?.[name] ?? Infinity));
    });
    if (tightened.length === 0) return;
    warn(
      "This retention policy will delete images",
      `${tightened.join(" and ")} ${tightened.length > 1 ? "are" : "is"} new or lower. From the next night on, every repository loses the images that the rules do not keep, and they cannot be restored.`,
      tightened[0],
    );
  },
  advice: () => ({ ...enableFirst, "HTTP 403": "It takes registry:settings:update and registry:artifacts:delete." }),

  async find({ read, parse }) {
    try {
      const found = await read();
      return found?.extra.configured ? found : null;
    } catch (error) {
      if (isNotEnabled(error)) return null;
      if (isRefusal(error, { reason: "RETENTION_POLICY_UNRECOGNIZED" })) return parse({ configured: true });
      throw error;
    }
  },
  create(_, { existing, warn }) {
    if (!existing) return {};
    const rules = RULES.map((name) => `${name} = ${existing.shown[name] ?? null}`).join(", ");
    warn("The tenant's earlier retention policy is overwritten", `It had ${rules}.`);
    return {};
  },
  async delete({ remove }) {
    await remove().catch((error: unknown) => {
      if (!isNotEnabled(error)) throw error;
    });
  },
});

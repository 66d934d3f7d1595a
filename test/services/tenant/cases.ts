export default {
  tenant_default_tags: {
    kind: "tenantDefaultTags",
    key: () => "only",
    onlyOne: true,
    // The set is always there, so emptying it outside is drift.
    erase: false,
    setUp: async () => ({
      values: { tags: { owner: "it" } },
      updates: { tags: { owner: "ops", site: "north" } },
      local: { apply_to_existing_on_change: true },
      drift: { tags: { other: "1" } },
    }),
  },
  tag_color: {
    kind: "tagColors",
    setUp: async () => ({
      values: { key: "env", value: "production", color: "#AA0000" },
      updates: { key: "stage", value: "live", color: "#aa0000" },
      drift: { color: "#000000" },
      lookAlike: { value: "other" },
    }),
  },
};

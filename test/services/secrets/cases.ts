export default {
  secret: {
    kind: "secrets",
    notImported: ["secret_value"],
    untested: {
      secret_value_wo: "It excludes secret_value. secrets.test.ts covers it.",
      secret_value_wo_version: "It goes with secret_value_wo.",
    },
    async setUp(mock) {
      // The suite makes it again after a destroy, so it must free its name at once. secrets.test.ts has the window.
      await mock.set({ secretsZeroWindow: true });
      return {
        values: { name: "app/it", description: "first", secret_value: "first value", recovery_window_days: 0 },
        updates: { description: "second", secret_value: "second value" },
        refused: { content_type: "application/json", max_versions: 3, recovery_window_days: 30 },
        replacements: { name: "app/other" },
      };
    },
  },
};

import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    // These need root, or tools that only .ci/run installs.
    exclude: process.env.CI === "true" ? [] : ["**/*.ci.test.ts"],
    globalSetup: "test/support/global-setup.ts",
    // Most of a test is spent waiting for Terraform, so two cores keep three workers busy.
    maxWorkers: 3,
    maxConcurrency: 2,
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});

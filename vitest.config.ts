import { defineConfig } from "vitest/config";

export default defineConfig({
  resolve: { alias: { "@": import.meta.dirname } },
  test: {
    include: ["{app,cli,server,workers,e2e,demo,bench}/**/*.test.{ts,tsx}"],
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // Tests mostly wait for Postgres, git and sandboxes, so no core is kept free.
    maxWorkers: "100%",
    // The developer's own database, queue and keys must never reach a test.
    setupFiles: ["e2e/support/forget-settings.ts"],
  },
});

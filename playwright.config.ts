import { execFileSync } from "node:child_process";
import { defineConfig } from "@playwright/test";

const chromium = execFileSync("sh", ["-c", "command -v chromium chromium-browser || true"], {
  encoding: "utf8",
}).trim();

export default defineConfig({
  testDir: "e2e/browser",
  testMatch: "*.spec.ts",
  // One worker, and so one instance, for the whole suite.
  workers: 1,
  timeout: 300_000,
  expect: { timeout: 45_000 },
  forbidOnly: Boolean(process.env.CI),
  reporter: "list",
  use: {
    viewport: { width: 1280, height: 800 },
    actionTimeout: 45_000,
    reducedMotion: "reduce",
    screenshot: "only-on-failure",
    launchOptions: {
      // Without the system's, Playwright uses its own.
      executablePath: chromium.split("\n")[0] || undefined,
      // An emulated one only costs CPU.
      args: ["--disable-gpu"],
    },
  },
});

import { execFileSync } from "node:child_process";
import { defineConfig } from "@playwright/test";

// The headless shell comes first, as it spends no CPU on tabs and toolbars that nobody sees.
const FIND_CHROMIUM =
  "command -v chromium-headless-shell || command -v chromium || command -v chromium-browser || true";
const chromium = execFileSync("sh", ["-c", FIND_CHROMIUM], { encoding: "utf8" }).trim();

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
      executablePath: chromium || undefined,
      // An emulated one only costs CPU.
      args: ["--disable-gpu"],
    },
  },
});

import { existsSync } from "node:fs";
import { expect, test } from "@playwright/test";
import { execa } from "execa";
import { tempDir } from "@/e2e/support/git-fixture";
import { type CliProcess, cleanEnvironment, untilPrinted } from "@/e2e/support/instance";
import { submit } from "./support/actions";

test("the demo says that it is scripted, has a plan waiting, and leaves nothing behind", async ({ page }) => {
  // Someone's own database must not be touched, so the demo never tries this one.
  const env = { ...cleanEnvironment(), HOME: tempDir(), DATABASE_URL: "not a database" };
  const demo = execa(process.execPath, ["--import", "tsx", "demo/main.ts"], { env, extendEnv: false, reject: false });
  let repository = "";
  try {
    const printed = await untilPrinted(demo as CliProcess, /Ctrl\+C/);
    const after = (label: string): string => new RegExp(`${label}\\s+(\\S+\\w)`).exec(printed)?.[1] ?? "";
    repository = after("repository is");
    expect(existsSync(repository)).toBe(true);
    await page.goto(after("Open"));
    await submit(page, { "E-mail": after("E-mail"), Password: after("Password") }, "Sign in");
    await expect(page.getByText("the model is scripted")).toBeVisible();
    await expect(page.getByRole("link", { name: "Read the plan" })).toBeVisible();
  } finally {
    demo.kill("SIGINT");
    await demo;
  }
  expect(existsSync(repository)).toBe(false);
});

import { join } from "node:path";
import { AxeBuilder } from "@axe-core/playwright";
import { expect, type Page } from "@playwright/test";

const PHONE = { width: 390, height: 844 };

async function expectAccessible(page: Page, only?: string[]): Promise<void> {
  // A toast is measured while it fades.
  const axe = new AxeBuilder({ page })
    .setLegacyMode()
    .exclude("[data-sonner-toaster]")
    .options({ resultTypes: ["violations"] });
  const { violations } = await (only ? axe.withRules(only) : axe).analyze();
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  expect(serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`))).toEqual(
    [],
  );
}

/**
 * Checks the page as it stands: axe finds nothing serious in either theme, and it fits a phone's width.
 * With SCREENSHOTS set to a folder, it also saves the three views there.
 */
export async function inspect(page: Page, name: string): Promise<void> {
  const folder = process.env.SCREENSHOTS;
  const save = async (view: string): Promise<unknown> =>
    folder && page.screenshot({ path: join(folder, `${name}-${view}.png`), animations: "disabled" });
  const desktop = page.viewportSize() ?? PHONE;
  await expect(page.getByRole("status", { name: "Loading" })).toHaveCount(0);
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    await expect(page.locator("html")).toHaveClass(colorScheme);
    await save(colorScheme);
    await expectAccessible(page, colorScheme === "dark" ? ["color-contrast"] : undefined);
  }
  await page.setViewportSize(PHONE);
  await save("phone");
  const overflow = (): number =>
    Math.max(
      ...[...document.querySelectorAll("html, main, [data-page]")].map((box) => box.scrollWidth - box.clientWidth),
    );
  await expect.poll(() => page.evaluate(overflow), `${name} fits a phone`).toBe(0);
  await page.setViewportSize(desktop);
}

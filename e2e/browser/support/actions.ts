import type { Locator, Page } from "@playwright/test";

/** Fills fields by their labels, then presses a button. */
export async function submit(within: Page | Locator, fields: Record<string, string>, button: string): Promise<void> {
  for (const [label, value] of Object.entries(fields)) await within.getByLabel(label, { exact: true }).fill(value);
  await within.getByRole("button", { name: button, exact: true }).click();
}

export function press(within: Page | Locator, button: string): Promise<void> {
  return submit(within, {}, button);
}

export function row(page: Page, text: string): Locator {
  return page.getByRole("listitem").filter({ hasText: text });
}

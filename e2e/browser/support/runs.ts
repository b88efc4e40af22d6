import { expect, type Locator, type Page } from "@playwright/test";
import type { Inputs } from "@/app/_lib/trpc";
import { press, submit } from "./actions";
import type { Person } from "./fixtures";

/** Presses a button, fills the dialog that opens, and waits until the server has accepted it. */
export async function answer(
  within: Page | Locator,
  button: string,
  fields: Record<string, string>,
  confirm: string,
): Promise<void> {
  const dialog = ("page" in within ? within.page() : within).getByRole("dialog").last();
  await press(within, button);
  await submit(dialog, fields, confirm);
  await expect(dialog.getByRole("button", { name: "Go back" })).toHaveCount(0);
}

export function openTab(page: Page, name: string): Promise<void> {
  return page.getByRole("navigation", { name: "Run" }).getByRole("link", { name }).click();
}

export async function fileBrief({ api }: Person, origin: string, brief: Omit<Inputs["briefs"]["file"], "projectId">) {
  const { projectId } = await api.projects.add.mutate({ origin });
  const { runId } = await api.briefs.file.mutate({ projectId, ...brief });
  return { projectId, runId, path: `/runs/${runId}`, inbox: `/?project=${projectId}` };
}

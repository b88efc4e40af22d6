import { MillwrightError } from "@/server/core/errors";
import { briefOfIssue } from "@/server/core/forge/issue-address";
import type { ErrandPayload, ErrandResult } from "@/server/platform/queue/errands";
import { readProject } from "@/server/projects/read-project";
import { forgeOf, forgeWith } from "./project-forge";

export async function checkForge(payload: ErrandPayload<"check-forge">): Promise<ErrandResult<"check-forge">> {
  const forge = await forgeWith(payload);
  const { login } = await forge.checkAccess();
  if (payload.forge.intake) await forge.ensureLabels();
  return { login };
}

export async function readForgeIssue({
  projectId,
  number,
}: ErrandPayload<"read-forge-issue">): Promise<ErrandResult<"read-forge-issue">> {
  const issue = await (await forgeOf(await readProject(projectId))).readIssue(number);
  if (!issue.open) throw new MillwrightError("conflict", `Issue ${number} is closed. Reopen it first.`);
  return { brief: briefOfIssue(issue), url: issue.url };
}

import { randomBytes } from "node:crypto";
import { CHAT_LIMITS, chatIdOf } from "@/server/core/chat/chat";
import { event } from "@/server/core/run/events";
import { projectSettingsSchema } from "@/server/core/settings/project-settings";
import { repoSettingsSchema } from "@/server/core/settings/repo-settings";
import type { Actor } from "@/server/core/team/actor";
import { changeRun, type Decide, startRun } from "@/server/platform/log/change-run";

/** Who acts, and in which of their conversations. Null is one that has not begun. */
export interface ChatAccess {
  actor: Actor;
  chatId: string | null;
}

async function startChat(by: Actor): Promise<string> {
  const id = chatIdOf(randomBytes(6).toString("hex"));
  const policy = projectSettingsSchema.parse({ runTokens: CHAT_LIMITS.tokens, runUsd: CHAT_LIMITS.usd });
  const settings = repoSettingsSchema.parse({});
  await startRun({ id, projectId: "", title: "", brief: "", branch: "", policy, autoSign: false, by }, [
    event("run.surveyed", { defaultBranch: "", base: "", settings, proposed: false, hasCode: false, governance: [] }),
  ]);
  return id;
}

/** Begins the conversation if need be, and gives its id. */
export async function changeChat({ actor, chatId }: ChatAccess, decide: Decide): Promise<string> {
  return (await changeRun({ runId: chatId ?? (await startChat(actor)), decide })).id;
}

import { cleanBrief } from "@/server/core/run/plan/brief";
import type { Client } from "../runs/client";
import { joinProject, originOf } from "../runs/join-project";

/** Files a brief without following its run. */
export async function fileBrief(
  client: Client,
  options: { repo: string; brief: string; yes?: boolean },
): Promise<string> {
  const brief = cleanBrief(options.brief);
  const origin = originOf(options.repo);
  const projectId = await joinProject(client, origin);
  return (await client.briefs.file.mutate({ projectId, brief, autoSign: options.yes })).runId;
}

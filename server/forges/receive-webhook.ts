import { briefOfIssue } from "@/server/core/forge/issue-address";
import { INTAKE_LABEL, sameName } from "@/server/core/forge/labels";
import { readWebhook } from "@/server/core/forge/read-webhook";
import { prisma } from "@/server/platform/db/prisma";
import { readProjectSecrets } from "@/server/projects/project-secrets";
import { wakeForgeSync } from "./wake-forge-sync";

/** A webhook only makes a worker read the forge sooner, so one that is lost or replayed changes no outcome. */
export async function receiveWebhook(options: {
  projectId: string;
  body: Uint8Array;
  signature: string | null;
}): Promise<"taken" | "repeated" | "ignored"> {
  const { projectId, ...signed } = options;
  const { webhookSecret = "" } = await readProjectSecrets(projectId, ["webhookSecret"]);
  const { id, event } = readWebhook({ ...signed, secret: webhookSecret });
  if (!event) return "ignored";
  const labelling =
    event.kind === "labelled" && sameName(event.label, INTAKE_LABEL)
      ? { issue: event.number, sender: event.by, brief: briefOfIssue(event).replaceAll("\0", "") }
      : {};
  const data = [{ projectId, id, at: new Date(), ...labelling }];
  const { count } = await prisma().forgeDelivery.createMany({ data, skipDuplicates: true });
  if (count === 0) return "repeated";
  await wakeForgeSync(projectId, "webhook");
  return "taken";
}

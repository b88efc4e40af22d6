import { z } from "zod";
import { dismissFinding, revokeWaiver, sendFindingBack, waiveFindings } from "@/server/core/run/findings/acts";
import { router } from "@/server/platform/trpc/trpc";
import { act, words } from "@/server/runs/act-on-run";

const id = z.string();

export const findingsRouter = router({
  waive: act("waive", { ids: z.array(id).min(1).max(500), reason: words }, waiveFindings),
  revoke: act("waive", { id }, revokeWaiver),
  dismiss: act("dismiss", { id, reason: words }, dismissFinding),
  sendBack: act("steer", { id, issue: z.string().nullish() }, sendFindingBack),
});

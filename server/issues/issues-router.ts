import { z } from "zod";
import { requestChanges } from "@/server/core/run/amendments/request-changes";
import {
  commentOnIssue,
  dropIssue,
  mendIssue,
  messageCoder,
  pauseIssue,
  sendBack,
} from "@/server/core/run/issues/acts";
import { issueAt } from "@/server/core/run/lookup";
import { refuse } from "@/server/core/run/refuse";
import { loadRun } from "@/server/platform/log/load-run";
import { awaitJob } from "@/server/platform/queue/await-job";
import { procedure, router } from "@/server/platform/trpc/trpc";
import { act, words } from "@/server/runs/act-on-run";

const issue = z.string();
const comment = z.object({
  text: words,
  file: z.string().max(1_000).nullish(),
  line: z.int().nullish(),
  issue: issue.nullish(),
});
const branch = z
  .string()
  .trim()
  .regex(/^\w[\w./-]{0,200}$/, "Give a branch's name, such as mend/parser.");

export const issuesRouter = router({
  pause: act("steer", { issue, paused: z.boolean() }, pauseIssue),
  sendBack: act("steer", { issue, text: z.string().trim().max(20_000).default("") }, sendBack),
  requestChanges: act("steer", { commit: z.string(), comments: z.array(comment).min(1).max(200) }, requestChanges),
  drop: act("steer", { issue, reason: words }, dropIssue),
  message: act("steer", { issue, text: words }, messageCoder),
  comment: act("comment", { issue, text: words }, commentOnIssue),
  mend: act("steer", { issue, branch }, mendIssue),
  /** An issue's unmerged work as a git bundle. It is never pushed, as it has not passed its gates. */
  checkout: procedure("steer")
    .input(z.object({ runId: z.string(), issue }))
    .query(async ({ input }) => {
      if (!issueAt(await loadRun(input.runId), input.issue).kept) refuse(`${input.issue} has no unmerged work.`);
      return awaitJob("check-out-work", input);
    }),
});

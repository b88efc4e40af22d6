import { z } from "zod";
import { evidenceMarkdown } from "@/server/core/evidence/evidence-markdown";
import { type Offers, offersFor } from "@/server/core/run/inbox/offers";
import { urlForLinks } from "@/server/platform/auth/instance-url";
import { procedure, router } from "@/server/platform/trpc/trpc";
import { readRun } from "@/server/runs/read-run";
import { evidenceOf } from "./read-evidence";
import { readIssue } from "./read-issue";
import { readInbox, readIssues, readRuns, streamChanges } from "./read-lists";
import { lastSeq, readLiveRun } from "./read-live-run";
import { readMerge } from "./read-merge";
import { readPlan } from "./read-plan";
import { readReviewScreenshot } from "./read-review-screenshot";
import { readFilePatch, readFindingLines, readRunDiff } from "./read-run-diff";
import { readStepValidations, readTurn, readTurns } from "./read-step";
import { readValidationBlob } from "./read-validations";
import { streamRun } from "./stream-run";

const view = procedure("view");
const name = z
  .string()
  .max(1_000)
  .regex(/^[^\0]*$/, "Leave out the NUL character.");
const count = z.int32().nonnegative();
const ofRun = z.object({ runId: name });
const ofStep = ofRun.extend({ step: name });
const range = ofRun.extend({ from: name, to: name });
const filter = z.object({
  projectId: name.optional(),
  search: name.optional(),
  status: z.array(name).max(20).optional(),
  limit: z.int().min(1).max(2_000).default(100),
});
const eventId = z.string().regex(/^\d{1,9}$/);

export const viewsRouter = router({
  inbox: view.input(filter.extend({ mine: z.boolean().optional() })).query(({ input, ctx }) => readInbox(ctx, input)),
  runs: view.input(filter).query(({ input, ctx }) => readRuns(ctx, input)),
  issues: view
    .input(filter.extend({ runId: name.optional(), kind: name.optional() }))
    .query(({ input, ctx }) => readIssues(ctx, input)),
  changes: view.subscription(({ signal }) => streamChanges(signal)),

  run: view.input(ofRun).query(async ({ input: { runId } }) => readLiveRun({ runId, seq: await lastSeq(runId) })),
  stream: view
    .input(ofRun.extend({ after: count, lastEventId: eventId.nullish() }))
    .subscription(({ input: { runId, after, lastEventId }, signal }) =>
      streamRun({ runId, after: Number(lastEventId ?? after), signal }),
    ),
  plan: view.input(ofRun.extend({ version: count.optional() })).query(({ input }) => readPlan(input)),
  issue: view.input(ofRun.extend({ issue: name })).query(({ input }) => readIssue(input)),
  offers: view.input(ofRun.extend({ need: name })).query(async ({ input }): Promise<Offers> => {
    const run = await readRun(input.runId);
    const need = Object.values(run.inbox).find(({ key }) => key === input.need);
    return need ? offersFor(run, need) : {};
  }),
  merge: view.input(ofRun).query(({ input }) => readMerge(input.runId)),
  evidence: view.input(ofRun).query(async ({ input }) => {
    const { evidence } = await evidenceOf(await readRun(input.runId));
    return { evidence, markdown: evidenceMarkdown(evidence, urlForLinks()) };
  }),

  turns: view.input(ofStep.extend({ before: count.optional() })).query(({ input }) => readTurns(input)),
  turn: view.input(ofRun.extend({ seq: count })).query(({ input }) => readTurn(input)),
  validations: view.input(ofStep).query(({ input }) => readStepValidations(input)),
  log: view
    .input(ofRun.extend({ number: count }))
    .query(async ({ input }) => (await readValidationBlob(input)).toString()),
  screenshot: view
    .input(ofRun.extend({ number: count, screenshot: count }))
    .query(async ({ input }) => (await readValidationBlob(input)).toString("base64")),
  reviewScreenshot: view.input(ofRun.extend({ blob: name })).query(({ input }) => readReviewScreenshot(input)),
  diff: view.input(range).query(({ input }) => readRunDiff(input)),
  findingLines: view.input(range).query(({ input }) => readFindingLines(input)),
  patch: view.input(range.extend({ path: name })).query(({ input }) => readFilePatch(input)),
});

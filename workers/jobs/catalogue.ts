import { type Task, taskSchema } from "@/server/core/run/task";
import { sendScribeWhereDue } from "@/server/lessons/send-scribe";
import { fileDueBriefs } from "@/server/recurring/file-due-briefs";
import { clearPastMonthAlerts } from "@/server/runs/clear-budget-alerts";
import { type Catalogue, defineScheduledJob } from "@/workers/runtime/define-job";
import type { Job, LeasedJob } from "@/workers/runtime/leased-job";
import { carry } from "./building/carry";
import { check } from "./building/check";
import { checkOutWork } from "./building/check-out-work";
import { code } from "./building/code";
import { readDiff } from "./building/read-diff";
import { lastReview, review } from "./building/review";
import { withRightOfWay } from "./building/right-of-way";
import { verify } from "./building/verify";
import { writeTests } from "./building/write-tests";
import { chat } from "./chat/chat";
import { leasedObstacle } from "./context/reach-project";
import { checkForge, readForgeIssue } from "./forge/ask-forge";
import { propose } from "./forge/propose";
import { finishForges, pollForges, syncForge } from "./forge/sync-forge";
import { analyse } from "./planning/analyse";
import { baseline } from "./planning/baseline";
import { fetchBrief } from "./planning/fetch-brief";
import { plan } from "./planning/plan";
import { planReview } from "./planning/plan-review";
import { readiness } from "./planning/readiness";
import { setup } from "./planning/setup";
import { survey } from "./planning/survey";
import { triage } from "./planning/triage";
import { checkOrigin, checkReadiness, readHead } from "./projects/check-origin";
import { checkProject } from "./projects/check-project";
import { createProject } from "./projects/create-project";
import { startPreview } from "./projects/start-preview";
import { tryMcpServer } from "./projects/try-mcp-server";
import { measure } from "./shipping/measure";
import { merge, publish } from "./shipping/publish";
import { train } from "./shipping/train";
import { checkNames } from "./upkeep/check-names";
import { keepHouse } from "./upkeep/keep-house";
import { listConnection } from "./upkeep/list-models";
import { notifyPeople } from "./upkeep/notify-people";
import { scribe } from "./upkeep/scribe";
import { searchBundles } from "./upkeep/search-bundles";
import { tryModel } from "./upkeep/try-model";
import { checkKey, findLostWork, makeRoom, sweepDisk } from "./upkeep/worker-upkeep";

/** The leased work of a run, by the kind of its task. */
const ofRuns = {
  survey,
  baseline,
  setup,
  readiness,
  triage,
  plan,
  analyse,
  "plan-review": planReview,
  code,
  "write-tests": writeTests,
  check,
  carry,
  review,
  "last-review": lastReview,
  verify,
  train,
  publish,
  measure,
  propose,
  merge,
} satisfies { [Kind in Task["kind"]]: (job: Job<Kind>) => Promise<void> };

const leased: Record<string, LeasedJob> = { chat, scribe };
for (const [kind, perform] of Object.entries(ofRuns) as [string, (job: Job) => Promise<void>][])
  leased[kind] = {
    payload: taskSchema,
    run: (job: Omit<Job, "run">) => withRightOfWay({ ...job, run: job.owner }, perform),
  };

const short = {
  "check-origin": checkOrigin,
  "check-readiness": checkReadiness,
  "read-head": readHead,
  "create-project": createProject,
  "check-project": checkProject,
  "start-preview": startPreview,
  "try-mcp-server": tryMcpServer,
  "fetch-brief": fetchBrief,
  "read-diff": readDiff,
  "check-out-work": checkOutWork,
  "check-forge": checkForge,
  "read-forge-issue": readForgeIssue,
  "sync-forge": syncForge,
  "poll-forges": pollForges,
  "finish-forges": finishForges,
  "try-model": tryModel,
  "list-models": listConnection,
  "check-names": checkNames,
  "search-bundles": searchBundles,
  "notify-people": notifyPeople,
  "file-recurring-briefs": defineScheduledJob({ everySeconds: 5, standingOnly: true }, fileDueBriefs),
  "send-scribe": defineScheduledJob({ everySeconds: 30, standingOnly: true }, () => sendScribeWhereDue()),
  "clear-month-alerts": defineScheduledJob({ everySeconds: 60, atStart: true }, () => clearPastMonthAlerts()),
  "find-lost-work": findLostWork,
  "check-key": checkKey,
  "sweep-disk": sweepDisk,
  "make-room": makeRoom,
  "keep-house": keepHouse,
};

/** All background work, by name. */
export const catalogue: Catalogue = { leased, short, leasedObstacle };

type ShortCatalogue = typeof short;

declare module "@/server/platform/queue/jobs" {
  interface ShortJobs extends ShortCatalogue {}
}

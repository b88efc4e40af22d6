import { keptAgent, projectLibrary } from "@/server/agents/project-library";
import { unknownNames } from "@/server/core/library/unknown-names";
import { enrichedBrief } from "@/server/core/readiness/readiness";
import { askQuestion } from "@/server/core/run/amendments/questions";
import { event } from "@/server/core/run/events";
import { headOf, issuesInOrder, must } from "@/server/core/run/lookup";
import { checkPlan } from "@/server/core/run/plan/check-plan";
import type { PlanDraft } from "@/server/core/run/plan/contract";
import {
  awaitsSetupAgent,
  draftToEdit,
  latestPlan,
  ownSettings,
  planSettings,
} from "@/server/core/run/plan/plan-settings";
import { checkPlannersSettings, completeDraft } from "@/server/core/run/plan/planner-draft";
import { plannerTask } from "@/workers/agent/roles/planner";
import { readImportGraph } from "@/workers/imports/read-import-graph";
import { openJobContext } from "@/workers/jobs/context/job-context";
import { runToVerdict } from "@/workers/jobs/roles/run-role";
import { mayAsk, peoplesMessages } from "@/workers/jobs/roles/talk-to-people";
import type { Job } from "@/workers/runtime/leased-job";
import { describeToolchains } from "@/workers/sandbox/describe-toolchains";
import { withBaseResults } from "./base-results-tool";
import { checkClaimedPaths } from "./check-claimed-paths";

export async function plan(job: Job<"plan">): Promise<void> {
  const { run } = job;
  const commit = headOf(run);
  const latest = latestPlan(run);
  const settings = latest ? planSettings(run, latest) : ownSettings(run);
  const context = await openJobContext(job, [commit], settings);
  const { repository } = context;
  const [library, files, imports, toolchains] = await Promise.all([
    projectLibrary(run.projectId),
    repository.listFiles(commit),
    readImportGraph({ repository, commit }),
    describeToolchains(context.workspaceOptions(commit)),
  ]);
  const standing = issuesInOrder(run).map(
    ({ contract, status, block }) => `${contract.key}: ${block ? `blocked. ${block.reason}` : status}`,
  );
  const specialists = await Promise.all(
    library.assignments.specialists.map(async (name) => `${name}: ${(await keptAgent({ name })).description}`),
  );
  const articles = library.articles.map(({ slug, kind, title }) => `${slug} (${kind}): ${title}`);
  const progress = `Work has begun. Keep merged issues as they are; an issue that you leave out is dropped. One that has been dropped stays so, unless \`restores\` names it.\n${standing.join("\n")}`;
  async function check(submitted: PlanDraft): Promise<string[]> {
    const proposed = completeDraft(job.latest(), submitted);
    const unmerged = proposed.issues.filter(({ key }) => run.issues[key]?.status !== "merged");
    return [
      ...checkPlannersSettings(job.latest(), proposed),
      ...checkPlan(proposed, job.latest()),
      ...unknownNames(proposed, library, run),
      ...(await checkClaimedPaths(repository, commit, unmerged)),
    ];
  }
  const input = {
    brief: enrichedBrief(run),
    amendments: run.amendments,
    current: latest ? draftToEdit(run, latest) : null,
    feedback: [...must(run.planRequest, "request for a plan").feedback, ...(run.signed ? [progress] : [])],
    specialists,
    articles,
    files,
    imports,
    toolchains,
    needsGates: settings.gates.length === 0 && !awaitsSetupAgent(run),
    check,
  };
  const options = { commit, readsAhead: true, messages: () => peoplesMessages(job.latest(), null) };
  const ending = await runToVerdict(context, options, mayAsk(job, withBaseResults(context, plannerTask(input))));
  if (!ending) return;
  await job.record((now) =>
    "asked" in ending
      ? askQuestion(now, { ...ending.asked, issue: null, leftToAgent: false })
      : [event("plan.proposed", { draft: completeDraft(now, ending) })],
  );
}

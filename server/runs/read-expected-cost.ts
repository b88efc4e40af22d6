import { assignedAgent } from "@/server/agents/project-library";
import { MillwrightError } from "@/server/core/errors";
import { forecastPricing } from "@/server/core/models/conversations";
import { stayingDropped } from "@/server/core/run/plan/check-plan";
import type { PlanDraft } from "@/server/core/run/plan/contract";
import type { ExpectedCost } from "@/server/core/run/plan/describe-cost";
import { BUILDING_ROLES, expectCost, PLANNING_ROLES } from "@/server/core/run/plan/expected-cost";
import type { Run } from "@/server/core/run/state";
import { chooseExecutor } from "@/server/models/choose-executor";
import { priceOf, readModelSettings } from "@/server/models/model-settings";
import { pool } from "@/server/platform/db/pool";

const PAST_RUNS = 20;
/** Only so many of the latest runs are searched for them, so that a long history costs nothing. */
const SEARCHED_RUNS = 100;

/** Of the project's latest runs that became ready, were priced throughout, and had this coder. */
async function readPastUsdPerIssue({ id, projectId }: Run, coder: string): Promise<number[]> {
  const { rows } = await pool().query<{ usd: number }>(
    `SELECT spent.usd / run."issuesTotal" AS usd
     FROM (SELECT id, "filedAt", "readyAt", "costUsd", "issuesTotal" FROM "Run"
           WHERE "projectId" = $1 ORDER BY "filedAt" DESC LIMIT ${SEARCHED_RUNS}) run,
       LATERAL (SELECT sum(usd)::float AS usd, bool_or(role = 'coder' AND model = $3) AS alike
                FROM "Spending" WHERE "runId" = run.id AND role <> ALL($4)) spent
     WHERE run.id <> $2 AND "readyAt" IS NOT NULL AND "costUsd" IS NOT NULL AND "issuesTotal" > 0 AND spent.alike
     ORDER BY "filedAt" DESC LIMIT ${PAST_RUNS}`,
    [projectId, id, coder, [...PLANNING_ROLES, "scribe"]],
  );
  return rows.map(({ usd }) => usd);
}

async function readModels(projectId: string): Promise<Parameters<typeof expectCost>[0]["models"]> {
  const settings = await readModelSettings();
  const entries = BUILDING_ROLES.map(async (role) => {
    const executor = await chooseExecutor({ role, fallback: (await assignedAgent(projectId, role)).model });
    if (!executor) return [role, undefined];
    const pricing = forecastPricing(executor.model, (usage) => priceOf(settings, executor.model, usage));
    return [role, { id: executor.model.id, pricing }];
  });
  return Object.fromEntries(await Promise.all(entries));
}

/** Null where it does not apply, and undefined where this process cannot tell which models would do the work. */
export async function readExpectedCost(run: Run, draft: PlanDraft): Promise<ExpectedCost | null | undefined> {
  const models = await readModels(run.projectId).catch((error) => {
    if (!(error instanceof MillwrightError)) throw error;
  });
  if (!models) return undefined;
  const pastUsdPerIssue = models.coder ? await readPastUsdPerIssue(run, models.coder.id) : [];
  const issues = draft.issues.length - stayingDropped(run, draft).length;
  return expectCost({ issues, meter: run.meter, models, pastUsdPerIssue });
}

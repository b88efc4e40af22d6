import { analyticsRouter } from "@/server/analytics/analytics-router";
import { auditRouter } from "@/server/audit/audit-router";
import { briefsRouter } from "@/server/briefs/briefs-router";
import { findingsRouter } from "@/server/findings/findings-router";
import { healthRouter } from "@/server/health/health-router";
import { issuesRouter } from "@/server/issues/issues-router";
import { modelsRouter } from "@/server/models/models-router";
import { notificationsRouter } from "@/server/notifications/notifications-router";
import { plansRouter } from "@/server/plans/plans-router";
import { router } from "@/server/platform/trpc/trpc";
import { projectsRouter } from "@/server/projects/projects-router";
import { runsRouter } from "@/server/runs/runs-router";
import { accountRouter } from "@/server/team/account-router";
import { signInRouter } from "@/server/team/sign-in-router";
import { teamRouter } from "@/server/team/team-router";
import { viewsRouter } from "@/server/views/views-router";

export const rootRouter = router({
  account: accountRouter,
  analytics: analyticsRouter,
  audit: auditRouter,
  briefs: briefsRouter,
  findings: findingsRouter,
  health: healthRouter,
  issues: issuesRouter,
  models: modelsRouter,
  notifications: notificationsRouter,
  plans: plansRouter,
  projects: projectsRouter,
  runs: runsRouter,
  signIn: signInRouter,
  team: teamRouter,
  views: viewsRouter,
});

export type RootRouter = typeof rootRouter;

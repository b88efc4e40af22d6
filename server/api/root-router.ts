import { agentsRouter } from "@/server/agents/agents-router";
import { analyticsRouter } from "@/server/analytics/analytics-router";
import { articlesRouter } from "@/server/articles/articles-router";
import { attachmentsRouter } from "@/server/attachments/attachments-router";
import { attendedRouter } from "@/server/attended/attended-router";
import { auditRouter } from "@/server/audit/audit-router";
import { briefsRouter } from "@/server/briefs/briefs-router";
import { chatsRouter } from "@/server/chats/chats-router";
import { checksRouter } from "@/server/checks/checks-router";
import { comparisonsRouter } from "@/server/comparisons/comparisons-router";
import { environmentsRouter } from "@/server/environments/environments-router";
import { findingsRouter } from "@/server/findings/findings-router";
import { forgesRouter } from "@/server/forges/forges-router";
import { healthRouter } from "@/server/health/health-router";
import { issuesRouter } from "@/server/issues/issues-router";
import { lessonsRouter } from "@/server/lessons/lessons-router";
import { harnessesRouter } from "@/server/models/harnesses-router";
import { modelsRouter } from "@/server/models/models-router";
import { notificationsRouter } from "@/server/notifications/notifications-router";
import { plansRouter } from "@/server/plans/plans-router";
import { router } from "@/server/platform/trpc/trpc";
import { previewsRouter } from "@/server/previews/previews-router";
import { projectsRouter } from "@/server/projects/projects-router";
import { recurringRouter } from "@/server/recurring/recurring-router";
import { reportsRouter } from "@/server/reports/reports-router";
import { runsRouter } from "@/server/runs/runs-router";
import { storageRouter } from "@/server/storage/storage-router";
import { accountRouter } from "@/server/team/account-router";
import { signInRouter } from "@/server/team/sign-in-router";
import { teamRouter } from "@/server/team/team-router";
import { viewsRouter } from "@/server/views/views-router";

export const rootRouter = router({
  account: accountRouter,
  agents: agentsRouter,
  analytics: analyticsRouter,
  articles: articlesRouter,
  attachments: attachmentsRouter,
  attended: attendedRouter,
  audit: auditRouter,
  briefs: briefsRouter,
  chats: chatsRouter,
  checks: checksRouter,
  comparisons: comparisonsRouter,
  environments: environmentsRouter,
  findings: findingsRouter,
  forges: forgesRouter,
  harnesses: harnessesRouter,
  health: healthRouter,
  issues: issuesRouter,
  lessons: lessonsRouter,
  models: modelsRouter,
  notifications: notificationsRouter,
  plans: plansRouter,
  previews: previewsRouter,
  projects: projectsRouter,
  recurring: recurringRouter,
  reports: reportsRouter,
  runs: runsRouter,
  signIn: signInRouter,
  storage: storageRouter,
  team: teamRouter,
  views: viewsRouter,
});

export type RootRouter = typeof rootRouter;

import { analyticsRouter } from "@/server/analytics/analytics-router";
import { auditRouter } from "@/server/audit/audit-router";
import { healthRouter } from "@/server/health/health-router";
import { modelsRouter } from "@/server/models/models-router";
import { notificationsRouter } from "@/server/notifications/notifications-router";
import { router } from "@/server/platform/trpc/trpc";
import { accountRouter } from "@/server/team/account-router";
import { signInRouter } from "@/server/team/sign-in-router";
import { teamRouter } from "@/server/team/team-router";
import { viewsRouter } from "@/server/views/views-router";

export const rootRouter = router({
  account: accountRouter,
  analytics: analyticsRouter,
  audit: auditRouter,
  health: healthRouter,
  models: modelsRouter,
  notifications: notificationsRouter,
  signIn: signInRouter,
  team: teamRouter,
  views: viewsRouter,
});

export type RootRouter = typeof rootRouter;

import { modelsRouter } from "@/server/models/models-router";
import { router } from "@/server/platform/trpc/trpc";
import { accountRouter } from "@/server/team/account-router";
import { signInRouter } from "@/server/team/sign-in-router";
import { teamRouter } from "@/server/team/team-router";

export const rootRouter = router({
  account: accountRouter,
  models: modelsRouter,
  signIn: signInRouter,
  team: teamRouter,
});

export type RootRouter = typeof rootRouter;

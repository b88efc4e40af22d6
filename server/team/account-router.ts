import { z } from "zod";
import { MillwrightError } from "@/server/core/errors";
import { prisma } from "@/server/platform/db/prisma";
import { recordAct } from "@/server/platform/log/record-act";
import { getSetting } from "@/server/platform/settings/get-setting";
import { procedure, router } from "@/server/platform/trpc/trpc";
import { createApiToken, revokeApiToken } from "./api-tokens";
import { changePassword } from "./change-password";
import { endLogin } from "./logins";
import { idSchema, nameSchema, passwordSchema } from "./schemas";

/** A leaked token must not be able to make more of itself, or lock its owner out. */
const inBrowser = procedure("view").use(({ ctx: { credential }, next }) => {
  if (credential.kind !== "login")
    throw new MillwrightError("invalid", "Sign in to the dashboard to manage your account.");
  return next({ ctx: { loginId: credential.id } });
});

export const accountRouter = router({
  me: procedure("view").query(async ({ ctx: { actor, role } }) => {
    const [user, notice] = await Promise.all([
      prisma().user.findUnique({ where: { id: actor.id } }),
      getSetting({ key: "notice", schema: z.string().nullable().default(null) }),
    ]);
    return { ...actor, role, email: user?.email ?? null, hasPassword: Boolean(user?.passwordHash), notice };
  }),
  rename: inBrowser.input(z.object({ name: nameSchema })).mutation(async ({ ctx: { actor }, input }) => {
    await prisma().user.update({ where: { id: actor.id }, data: input });
    await recordAct({ actor, type: "person.renamed", data: input });
  }),
  changePassword: inBrowser
    .input(z.object({ current: z.string().max(256), password: passwordSchema }))
    .mutation(({ ctx, input }) => changePassword(ctx, input)),
  logins: inBrowser.query(async ({ ctx }) => {
    const logins = await prisma().login.findMany({
      where: { userId: ctx.actor.id, expiresAt: { gt: new Date() } },
      orderBy: { createdAt: "desc" },
    });
    return logins.map((login) => ({ ...login, current: login.id === ctx.loginId }));
  }),
  revokeLogin: inBrowser.input(idSchema).mutation(({ ctx, input }) => endLogin(ctx.actor, input.id)),
  tokens: inBrowser.query(({ ctx }) =>
    prisma().apiToken.findMany({
      where: { userId: ctx.actor.id },
      omit: { tokenHash: true },
      orderBy: { createdAt: "desc" },
    }),
  ),
  createToken: inBrowser
    .input(z.object({ name: nameSchema, days: z.int().min(1).max(3_650).nullable().default(90) }))
    .mutation(({ ctx, input }) => createApiToken(ctx.actor, input.name, input.days)),
  revokeToken: inBrowser.input(idSchema).mutation(({ ctx, input }) => revokeApiToken(ctx.actor, input.id)),
});

import { z } from "zod";
import { visibleProjects } from "@/server/core/team/permissions";
import { prisma } from "@/server/platform/db/prisma";
import { recordAct } from "@/server/platform/log/record-act";
import { askedProjects } from "@/server/platform/trpc/project-scope";
import { procedure, router } from "@/server/platform/trpc/trpc";
import { invitePerson, makeResetLink } from "./access-links";
import { accessSchema, emailSchema, idSchema } from "./schemas";
import { personUpdateSchema, updatePerson } from "./update-person";
import { withoutToken } from "./without-token";

const manage = procedure("manage-team");

export const teamRouter = router({
  /** Those who can be assigned something, in one project or in any that the caller sees. */
  people: procedure("view")
    .input(z.object({ projectId: z.string().optional() }).optional())
    .query(async ({ ctx, input }) => {
      const wanted = askedProjects(ctx, input);
      const users = await prisma().user.findMany({ where: { disabledAt: null }, orderBy: { name: "asc" } });
      return users
        .filter((user) => !wanted || wanted.some((id) => visibleProjects(user)?.includes(id) ?? true))
        .map(({ id, name, role }) => ({ id, name, role }));
    }),
  list: manage.query(async () => ({
    people: await prisma().user.findMany({
      omit: { passwordHash: true },
      orderBy: [{ role: "desc" }, { name: "asc" }],
    }),
    invitations: await prisma().accessLink.findMany({
      where: { purpose: "invitation", expiresAt: { gt: new Date() } },
      omit: { tokenHash: true },
      orderBy: { createdAt: "desc" },
    }),
  })),
  invite: withoutToken("manage-team")
    .input(accessSchema.extend({ email: emailSchema }))
    .mutation(({ ctx, input }) => invitePerson(ctx, input)),
  revokeInvitation: manage.input(idSchema).mutation(async ({ ctx: { actor }, input }) => {
    const invitation = await prisma().accessLink.findUnique({ where: { ...input, purpose: "invitation" } });
    if (!invitation) return;
    await prisma().accessLink.deleteMany({ where: input });
    await recordAct({ actor, type: "invitation.revoked", data: { email: invitation.email } });
  }),
  resetLink: withoutToken("manage-team")
    .input(z.object({ email: emailSchema }))
    .mutation(({ ctx, input }) => makeResetLink(ctx, input.email)),
  update: manage.input(personUpdateSchema).mutation(({ ctx, input }) => updatePerson(ctx, input)),
});

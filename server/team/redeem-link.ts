import { z } from "zod";
import { MillwrightError } from "@/server/core/errors";
import { hashPassword } from "@/server/platform/auth/passwords";
import { forgetTries } from "@/server/platform/auth/rate-limit";
import { hashToken } from "@/server/platform/auth/tokens";
import type { AccessLink, Prisma, User } from "@/server/platform/db/generated/client";
import { prisma } from "@/server/platform/db/prisma";
import { recordAct } from "@/server/platform/log/record-act";
import { changeTeam } from "./change-team";
import { triesKey } from "./check-password";
import { accessOf, emailSchema, nameSchema, passwordSchema } from "./schemas";

export async function findLink(token: string, db: Prisma.TransactionClient = prisma()): Promise<AccessLink> {
  const link = await db.accessLink.findUnique({
    where: { tokenHash: hashToken(token), expiresAt: { gt: new Date() } },
  });
  if (link) return link;
  throw new MillwrightError(
    "not-found",
    "This link has been used or has expired. Sign in, or ask an admin for a new one.",
  );
}

export const redemptionSchema = z.object({
  token: z.string().max(200),
  /** For a new account. */
  name: nameSchema.optional(),
  /** On the owner's link only. */
  email: emailSchema.optional(),
  password: passwordSchema,
});
type Redemption = z.infer<typeof redemptionSchema>;

/** Makes the account that a link stands for, or sets its password. */
export async function redeemLink({ token, password, name, ...typed }: Redemption): Promise<{ email: string }> {
  const link = await findLink(token);
  const email = link.email ?? typed.email;
  if (!email) throw new MillwrightError("invalid", "Enter your e-mail address.");
  const passwordHash = await hashPassword(password);

  const user = await changeTeam(async (tx): Promise<User> => {
    await findLink(token, tx);
    await tx.accessLink.deleteMany({
      where: { OR: [{ email }, ...(link.role === "owner" ? [{ purpose: "owner" as const }] : [])] },
    });
    if (link.purpose === "reset") {
      // Whoever had the old password may have left other ways in.
      const all = { deleteMany: {} };
      return tx.user.update({ where: { email }, data: { passwordHash, logins: all, apiTokens: all, identities: all } });
    }
    if (!name) throw new MillwrightError("invalid", "Enter your name.");
    if (await tx.user.findUnique({ where: { email } })) {
      throw new MillwrightError("conflict", `${email} already has an account. Sign in, or use another address.`);
    }
    return tx.user.create({ data: { email, name, passwordHash, ...accessOf(link) } });
  });
  await forgetTries(triesKey(email));
  const type = link.purpose === "reset" ? "password.reset" : "person.joined";
  await recordAct({ actor: { id: user.id, name: user.name }, type, data: { email, role: user.role } });
  return { email };
}

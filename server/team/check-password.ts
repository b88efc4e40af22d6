import { verifyPassword } from "@/server/platform/auth/passwords";
import { forgetTries, spendTry } from "@/server/platform/auth/rate-limit";
import type { User } from "@/server/platform/db/generated/client";
import { prisma } from "@/server/platform/db/prisma";

const WRONG_PASSWORDS = 10;

export function triesKey(email: string): string {
  return `password:${email}`;
}

/** The active account that has this password. An unknown address is answered, and limited, like a wrong password. */
export async function checkPassword({ email, password }: { email: string; password: string }): Promise<User | null> {
  await spendTry({ key: triesKey(email), limit: WRONG_PASSWORDS });
  const user = await prisma().user.findUnique({ where: { email, disabledAt: null } });
  if (!(await verifyPassword(password, user?.passwordHash))) return null;
  await forgetTries(triesKey(email));
  return user;
}

import type { User } from "@/server/platform/db/generated/client";
import { recordAct } from "@/server/platform/log/record-act";
import { getSetting } from "@/server/platform/settings/get-setting";
import { changeTeam } from "./change-team";
import { accessOf, emailSchema, nameSchema } from "./schemas";
import { DOMAINS } from "./sign-in-settings";

/** What a provider says about a person. */
export interface Vouched {
  issuer: string;
  subject: string;
  name?: string;
  /** Only those that it has verified. */
  emails: string[];
}

export type SignInRefusal = "unverified" | "not-invited" | "deactivated" | "other-identity";

/** The account for someone whom a provider vouches for: their own, or a new one by invitation or allowed domain. */
export async function admitPerson({ issuer, subject, name, ...vouched }: Vouched): Promise<User | SignInRefusal> {
  const emails = vouched.emails.flatMap((email) => emailSchema.safeParse(email).data ?? []);
  const allowed = await getSetting(DOMAINS);
  const identities = { create: { issuer, subject } };
  let joined = false;

  const outcome = await changeTeam(async (tx): Promise<User | SignInRefusal> => {
    const known = await tx.user.findFirst({ where: { identities: { some: { issuer, subject } } } });
    if (known) return known.disabledAt ? "deactivated" : known;
    if (emails.length === 0) return "unverified";

    const existing = await tx.user.findFirst({
      where: { email: { in: emails } },
      include: { identities: { where: { issuer } } },
    });
    if (existing?.disabledAt) return "deactivated";
    // The provider has given the address to someone else.
    if (existing?.identities.length) return "other-identity";
    if (existing) return tx.user.update({ where: { id: existing.id }, data: { identities } });

    const invitation = await tx.accessLink.findFirst({
      where: { purpose: "invitation", email: { in: emails }, expiresAt: { gt: new Date() } },
    });
    const email =
      invitation?.email ?? emails.find((address) => allowed.domains.some((domain) => address.endsWith(`@${domain}`)));
    if (!email) return "not-invited";
    await tx.accessLink.deleteMany({ where: { email } });
    joined = true;
    const access = accessOf(invitation ?? { ...allowed, projectIds: [] });
    return tx.user.create({ data: { email, name: nameSchema.safeParse(name).data ?? email, identities, ...access } });
  });
  if (joined && typeof outcome !== "string") {
    const { id, email, role } = outcome;
    await recordAct({ actor: { id, name: outcome.name }, type: "person.joined", data: { email, role, issuer } });
  }
  return outcome;
}

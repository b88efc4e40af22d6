import type { Edit } from "@/server/core/edit/edit-schemas";
import { mergeEdit } from "@/server/core/edit/merge-edit";
import { MillwrightError } from "@/server/core/errors";
import type { Prisma } from "@/server/platform/db/generated/client";
import { recordAct } from "@/server/platform/log/record-act";
import type { Caller } from "@/server/platform/trpc/context";
import { changeTeam, checkMayManage } from "./change-team";
import { type Access, accessOf, accessSchema } from "./schemas";

type PersonChange =
  { kind: "access"; access: Partial<Access> } | { kind: "deactivated" | "reactivated" | "signed-out" };

interface PersonUpdate extends Edit<Partial<Access>> {
  caller: Caller;
  id: string;
  change: PersonChange;
}

function dataFor(
  person: Access & { name: string },
  { change, shown, overwrite }: PersonUpdate,
): Prisma.UserUpdateInput {
  const all = { deleteMany: {} };
  switch (change.kind) {
    case "access":
      return mergeEdit({
        what: `the access of ${person.name}`,
        schema: accessSchema,
        current: accessOf(person),
        shown,
        change: change.access,
        overwrite,
      });
    case "deactivated":
      return { disabledAt: new Date(), logins: all, apiTokens: all };
    case "reactivated":
      return { disabledAt: null };
    case "signed-out":
      return { logins: all, apiTokens: all };
  }
}

export async function updatePerson(update: PersonUpdate): Promise<void> {
  const { caller, id, change } = update;
  const person = await changeTeam(async (tx) => {
    const before = await tx.user.findUnique({ where: { id } });
    if (!before) throw new MillwrightError("not-found", "There is no such person. Reload the team's list.");
    const after = await tx.user.update({ where: { id }, data: dataFor(before, update) });
    checkMayManage({ by: caller.role, roles: [before.role, after.role] });
    if (before.role === "owner" && (await tx.user.count({ where: { role: "owner", disabledAt: null } })) === 0) {
      throw new MillwrightError("conflict", "That would leave no owner. Make someone else an owner first.");
    }
    // A link made by or for this person carries the rights that they had then.
    if (change.kind !== "access" || before.role !== after.role) {
      await tx.accessLink.deleteMany({ where: { OR: [{ email: before.email }, { createdById: id }] } });
    }
    return after;
  });
  const type = change.kind === "access" ? "access.changed" : `person.${change.kind}`;
  await recordAct({
    actor: caller.actor,
    type,
    data: { email: person.email, ...(change.kind === "access" && accessOf(person)) },
  });
}

import { z } from "zod";
import { editFields, someFieldsOf } from "@/server/core/edit/edit-schemas";
import { mergeEdit } from "@/server/core/edit/merge-edit";
import { MillwrightError } from "@/server/core/errors";
import type { Prisma, User } from "@/server/platform/db/generated/client";
import { recordAct } from "@/server/platform/log/record-act";
import type { Caller } from "@/server/platform/trpc/context";
import { changeTeam, checkMayManage } from "./change-team";
import { accessOf, accessSchema, idSchema } from "./schemas";

const someAccess = someFieldsOf(accessSchema);

export const personUpdateSchema = idSchema.extend({
  change: z.discriminatedUnion("kind", [
    z.object({ kind: z.literal("access"), access: someAccess }),
    z.object({ kind: z.enum(["deactivated", "reactivated", "signed-out"]) }),
  ]),
  ...editFields(someAccess),
});
type PersonUpdate = z.infer<typeof personUpdateSchema>;

function dataFor(person: User, { change, ...edit }: PersonUpdate): Prisma.UserUpdateInput {
  const all = { deleteMany: {} };
  switch (change.kind) {
    case "access": {
      const what = `the access of ${person.name}`;
      return mergeEdit({ ...edit, what, schema: accessSchema, current: accessOf(person), change: change.access });
    }
    case "deactivated":
      return { disabledAt: new Date(), logins: all, apiTokens: all };
    case "reactivated":
      return { disabledAt: null };
    case "signed-out":
      return { logins: all, apiTokens: all };
  }
}

export async function updatePerson(caller: Caller, update: PersonUpdate): Promise<void> {
  const { id, change } = update;
  const person = await changeTeam(async (tx) => {
    const before = await tx.user.findUnique({ where: { id } });
    if (!before) throw new MillwrightError("not-found", "There is no such person. Reload the team's list.");
    const after = await tx.user.update({ where: { id }, data: dataFor(before, update) });
    checkMayManage(caller, [before.role, after.role]);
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
  const access = change.kind === "access" && accessOf(person);
  await recordAct({ actor: caller.actor, type, data: { email: person.email, ...access } });
}

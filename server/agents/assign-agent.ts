import { z } from "zod";
import type { Edit } from "@/server/core/edit/edit-schemas";
import { mergeEdit } from "@/server/core/edit/merge-edit";
import { MillwrightError } from "@/server/core/errors";
import { assignmentProblem, type RoleAssignments, roleAssignmentsSchema } from "@/server/core/library/role-assignments";
import { ROLES } from "@/server/core/library/roles";
import type { Actor } from "@/server/core/team/actor";
import { changeLibrary } from "@/server/platform/log/change-library";
import { readProject } from "@/server/projects/read-project";
import { readAgent } from "./read-agents";
import { readRoleAssignments } from "./read-role-assignments";

export const partSchema = z.object({
  name: z.string().max(64),
  as: z.enum([...ROLES, "specialist", "extra-reviewer"]),
  /** For an extra reviewer. */
  paths: z.array(z.string()).default([]),
  remove: z.boolean().default(false),
});

function reassign(
  assignments: RoleAssignments,
  { name, as, paths, remove }: z.infer<typeof partSchema>,
): RoleAssignments {
  const swap = <T>(list: T[], isIt: (each: T) => boolean, added: T): T[] => [
    ...list.filter((each) => !isIt(each)),
    ...(remove ? [] : [added]),
  ];
  if (as === "specialist")
    return { ...assignments, specialists: swap(assignments.specialists, (each) => each === name, name) };
  if (as === "extra-reviewer")
    return {
      ...assignments,
      reviewers: swap(assignments.reviewers, ({ agent }) => agent === name, { agent: name, paths }),
    };
  const roles = swap(Object.entries(assignments.roles), ([role, agent]) => role === as && (!remove || agent === name), [
    as,
    name,
  ]);
  return { ...assignments, roles: Object.fromEntries(roles) };
}

/** Assigns an agent to a role in a project, or removes it. The change holds from the next piece of work. */
export async function assignAgent({
  actor: by,
  projectId,
  shown,
  overwrite,
  ...part
}: { actor: Actor; projectId: string } & Edit<RoleAssignments> & z.infer<typeof partSchema>): Promise<void> {
  await readProject(projectId);
  await changeLibrary(async () => {
    const before = await readRoleAssignments(projectId);
    const assignments = mergeEdit({
      what: "the project's agents",
      schema: roleAssignmentsSchema,
      current: before,
      shown,
      change: reassign(shown ?? before, part),
      overwrite,
    });
    if (part.remove && JSON.stringify(assignments) === JSON.stringify(before))
      throw new MillwrightError("not-found", `${part.name} is not this project's ${part.as}.`);
    if (!part.remove) {
      const { agent, builtIn } = await readAgent({ name: part.name });
      const problem = builtIn
        ? `${part.name} is built in, and plays its role unless a custom agent does. Choose a custom one.`
        : assignmentProblem(assignments, agent);
      if (problem) throw new MillwrightError("invalid", problem);
    }
    return [{ type: "agents.assigned", data: { projectId, assignments, by } }];
  });
}

export async function setScribe({
  actor: by,
  projectId,
  on,
}: {
  actor: Actor;
  projectId: string;
  on: boolean;
}): Promise<void> {
  await readProject(projectId);
  await changeLibrary(async () => [
    {
      type: "agents.assigned",
      data: { projectId, assignments: { ...(await readRoleAssignments(projectId)), scribe: on }, by },
    },
  ]);
}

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

type Part = z.infer<typeof partSchema>;
type InProject = { actor: Actor; projectId: string };

function reassign(assignments: RoleAssignments, { name, as, paths, remove }: Part): RoleAssignments {
  const next = structuredClone(assignments);
  if (as === "specialist") {
    next.specialists = next.specialists.filter((agent) => agent !== name);
    if (!remove) next.specialists.push(name);
  } else if (as === "extra-reviewer") {
    next.reviewers = next.reviewers.filter(({ agent }) => agent !== name);
    if (!remove) next.reviewers.push({ agent: name, paths });
  } else if (!remove || next.roles[as] === name) {
    delete next.roles[as];
    if (!remove) next.roles[as] = name;
  }
  return next;
}

async function changeAssignments(
  { actor: by, projectId }: InProject,
  change: (current: RoleAssignments) => Promise<RoleAssignments>,
): Promise<void> {
  await readProject(projectId);
  await changeLibrary(async () => {
    const assignments = await change(await readRoleAssignments(projectId));
    return [{ type: "agents.assigned", data: { projectId, assignments, by } }];
  });
}

/** Assigns an agent to a role in a project, or removes it. The change holds from the next piece of work. */
export function assignAgent({ shown, overwrite, ...part }: InProject & Edit<RoleAssignments> & Part): Promise<void> {
  return changeAssignments(part, async (current) => {
    const change = reassign(shown ?? current, part);
    const what = "the project's agents";
    const assignments = mergeEdit({ what, schema: roleAssignmentsSchema, current, shown, change, overwrite });
    if (part.remove && JSON.stringify(assignments) === JSON.stringify(current))
      throw new MillwrightError("not-found", `${part.name} is not this project's ${part.as}.`);
    if (!part.remove) {
      const { agent, builtIn } = await readAgent({ name: part.name });
      const problem = builtIn
        ? `${part.name} is built in, and plays its role unless a custom agent does. Choose a custom one.`
        : assignmentProblem(assignments, agent);
      if (problem) throw new MillwrightError("invalid", problem);
    }
    return assignments;
  });
}

export function setScribe({ on, ...project }: InProject & { on: boolean }): Promise<void> {
  return changeAssignments(project, async (current) => ({ ...current, scribe: on }));
}

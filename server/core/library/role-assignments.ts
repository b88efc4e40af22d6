import { z } from "zod";
import type { Agent } from "@/server/core/agents/agent-file";
import { canWrite } from "@/server/core/run/plan/contract";
import { pathsSchema } from "./paths";
import { ROLES } from "./roles";

const name = z.string().max(64);

/** Which custom agents work on a project. Each works in its current version. */
export const roleAssignmentsSchema = z.object({
  /** In place of the built-in ones. */
  roles: z.partialRecord(z.enum(ROLES), name).default({}),
  /** Coders that the planner may assign to an issue. */
  specialists: z.array(name).max(50, "A project has at most 50 specialists.").default([]),
  /** Each reviews, after the project's reviewer, any attempt that changes one of its paths. */
  reviewers: z
    .array(z.object({ agent: name, paths: pathsSchema.min(1, "Give the paths that the extra reviewer looks after.") }))
    .max(10, "A project has at most 10 extra reviewers.")
    .default([]),
  /** Whether the scribe reads each finished run without being asked. */
  scribe: z.boolean().default(true),
  /** The earlier names of specialists, which plans may still use. */
  renamed: z.array(z.object({ from: name, to: name })).optional(),
});
export type RoleAssignments = z.infer<typeof roleAssignmentsSchema>;

export function namesIn({ roles, specialists, reviewers }: RoleAssignments): string[] {
  return [...new Set([...Object.values(roles), ...specialists, ...reviewers.map(({ agent }) => agent)])];
}

export function withAgentRenamed(assignments: RoleAssignments, from: string, to: string): RoleAssignments {
  const { roles, specialists, reviewers, renamed = [] } = assignments;
  const rename = (agent: string): string => (agent === from ? to : agent);
  const earlier = renamed.filter((each) => each.from !== from).map((each) => ({ ...each, to: rename(each.to) }));
  return {
    ...assignments,
    roles: Object.fromEntries(Object.entries(roles).map(([role, agent]) => [role, rename(agent)])),
    specialists: specialists.map(rename),
    reviewers: reviewers.map((each) => ({ ...each, agent: rename(each.agent) })),
    ...(specialists.includes(from) && { renamed: [...earlier, { from, to }] }),
  };
}

/** The present name of the specialist that a plan names, if the project has it. */
export function findSpecialist({ specialists, renamed }: RoleAssignments, named: string): string | undefined {
  const later = renamed?.find(({ from }) => from === named)?.to;
  return [named, later].find((each) => each !== undefined && specialists.includes(each));
}

/** Why this agent cannot do what the assignments ask of it. */
export function assignmentProblem({ roles, specialists }: RoleAssignments, { name, tools }: Agent): string | null {
  const writes = [roles.coder, roles.tester, ...specialists].includes(name);
  if (!writes || canWrite(tools)) return null;
  return `${name} has to change files, but none of its tools can. Add write, edit or bash to its "tools".`;
}

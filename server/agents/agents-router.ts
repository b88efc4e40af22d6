import { z } from "zod";
import { editFields } from "@/server/core/edit/edit-schemas";
import { roleAssignmentsSchema } from "@/server/core/library/role-assignments";
import { procedure, router } from "@/server/platform/trpc/trpc";
import { archiveAgent } from "./archive-agent";
import { assignAgent, partSchema, setScribe } from "./assign-agent";
import { listAgents, listVersions, readAgent } from "./read-agents";
import { readAgentsUsed } from "./read-agents-used";
import { assignmentsWith, readRoleAssignments } from "./read-role-assignments";
import { agentTextSchema, rollBackAgent, saveAgent } from "./save-agent";

const view = procedure("view");
const manage = procedure("manage-agents");
const named = z.object({ name: z.string().max(64) });
const number = z.int().min(0).max(1e9);

export const agentsRouter = router({
  list: view.query(async () => {
    const agents = await listAgents();
    return agents.map(({ text: _, agent: { description, model }, ...rest }) => ({ ...rest, description, model }));
  }),
  read: view.input(named.extend({ number: number.optional() })).query(({ input }) => readAgent(input)),
  get: view.input(named).query(async ({ ctx, input: { name } }) => {
    const [versions, assigned] = await Promise.all([listVersions(name), assignmentsWith(name)]);
    const visible = assigned.filter(({ projectId }) => ctx.projectIds?.includes(projectId) ?? true);
    return { ...versions, projects: visible.map(({ assignments, ...each }) => ({ ...each, casting: assignments })) };
  }),
  used: view.input(z.object({ runId: z.string(), issue: z.string() })).query(({ input }) => readAgentsUsed(input)),
  casting: view.input(z.object({ projectId: z.string() })).query(({ input }) => readRoleAssignments(input.projectId)),

  save: manage
    .input(
      z.object({
        text: z.string(),
        file: z.string().max(1_000).optional(),
        basedOn: number.optional(),
        ...editFields(agentTextSchema),
      }),
    )
    .mutation(({ ctx: { actor }, input }) => saveAgent({ actor, ...input })),
  rollBack: manage
    .input(named.extend({ number, ...editFields(agentTextSchema) }))
    .mutation(({ ctx: { actor }, input }) => rollBackAgent({ actor, ...input })),
  archive: manage.input(named).mutation(({ ctx: { actor }, input }) => archiveAgent({ actor, ...input })),
  cast: manage
    .input(partSchema.extend({ projectId: z.string(), ...editFields(roleAssignmentsSchema) }))
    .mutation(({ ctx: { actor }, input }) => assignAgent({ actor, ...input })),
  setScribe: manage
    .input(z.object({ projectId: z.string(), on: z.boolean() }))
    .mutation(({ ctx: { actor }, input }) => setScribe({ actor, ...input })),
});

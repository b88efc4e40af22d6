import { z } from "zod";
import { readAgent } from "@/server/agents/read-agents";
import { MillwrightError } from "@/server/core/errors";
import type { Variant } from "@/server/core/library/comparison";
import { parseVariant } from "@/server/core/library/parse-variant";
import { assignmentProblem, roleAssignmentsSchema } from "@/server/core/library/role-assignments";
import { TRIED_ROLES } from "@/server/core/library/roles";
import { event, type RunEvent } from "@/server/core/run/events";
import { must, planAt } from "@/server/core/run/lookup";
import type { Run } from "@/server/core/run/state";
import type { Actor } from "@/server/core/team/actor";
import { modelAccess } from "@/server/models/model-access";
import { changeLibrary } from "@/server/platform/log/change-library";
import { startRun } from "@/server/platform/log/change-run";
import { newId } from "@/server/platform/new-id";
import { readProject } from "@/server/projects/read-project";
import { readRun } from "@/server/runs/read-run";

export const comparisonSchema = z.object({
  projectId: z.string(),
  runIds: z.array(z.string()).min(1, "Choose at least one run.").max(20, "Compare at most 20 runs at a time."),
  variants: z
    .array(z.string().max(2_000))
    .min(1, "Give at least one variant.")
    .max(6, "Compare at most 6 variants at a time."),
});
type Asked = z.infer<typeof comparisonSchema> & { actor: Actor };

/** Pins each agent to a version, and finds what would stop every trial before any has spent a token. */
async function resolveVariant(text: string): Promise<Variant> {
  const { models, agents: asked } = parseVariant(text);
  const labels = Object.entries(models).map(([part, id]) => `${part}=${id}`);
  // A model that cannot be called is refused here.
  await Promise.all(Object.values(models).map((id) => modelAccess(id)));
  const agents: Variant["agents"] = {};
  for (const part of TRIED_ROLES) {
    if (!asked[part]) continue;
    const { name, number, builtIn, agent } = await readAgent(asked[part]);
    if (builtIn && name !== part) throw new MillwrightError("invalid", `The built-in ${name} cannot play the ${part}.`);
    const problem = assignmentProblem(roleAssignmentsSchema.parse({ roles: { [part]: name } }), agent);
    if (problem) throw new MillwrightError("invalid", problem);
    agents[part] = { name, number };
    labels.push(`${part}=${name}${builtIn ? "" : `@${number}`}`);
  }
  return { name: labels.join(",") || "current", models, agents };
}

async function readSigned(projectId: string, runId: string): Promise<Run> {
  const run = await readRun(runId);
  if (run.projectId !== projectId) throw new MillwrightError("not-found", `This project has no run "${runId}".`);
  if (!run.signed) throw new MillwrightError("invalid", `The run ${runId} has no signed plan. Choose one that has.`);
  return run;
}

/** The same base, plan and gates as the source, signed by whoever asked for the comparison. */
function signedAgain(source: Run, by: Actor): RunEvent[] {
  const { version, settings, baseline } = must(source.signed, "signed plan");
  const { draft, analysis } = planAt(source, version);
  return [
    event("run.surveyed", must(source.survey, "survey")),
    ...(source.readiness ? [event("readiness.checked", source.readiness)] : []),
    event("plan.proposed", { draft, by }),
    event("plan.analysed", { ...must(analysis, "analysed plan"), version: 1 }),
    event("plan.signed", { version: 1, settings, baseline, by }),
  ];
}

/** Builds each run's signed plan again under each variant. */
export async function startComparison({ actor: by, projectId, ...asked }: Asked): Promise<{ id: string }> {
  const { settings, archived } = await readProject(projectId);
  const policy = { ...settings, forge: null };
  if (archived) throw new MillwrightError("conflict", "The project is archived. Add it again to compare its runs.");
  const sources = await Promise.all([...new Set(asked.runIds)].map((runId) => readSigned(projectId, runId)));
  const variants = await Promise.all(asked.variants.map(resolveVariant));
  const id = newId();
  const trials = sources.flatMap((source) =>
    variants.map((variant, index) => ({ runId: newId(), source, index, trial: { ...variant, comparisonId: id } })),
  );
  const listed = trials.map(({ runId, source, index }) => ({
    runId,
    source: source.id,
    title: source.title,
    variant: index,
  }));
  await changeLibrary(async (at) => [
    { type: "comparison.started", data: { id, projectId, variants, trials: listed, by, at } },
  ]);
  for (const { runId, source, trial } of trials) {
    const { brief } = source;
    const title = `${source.title} (${trial.name})`;
    const filed = { id: runId, projectId, title, brief, branch: `millwright/trial-${runId}`, policy, autoSign: false };
    await startRun({ ...filed, trial, by }, signedAgain(source, by));
  }
  return { id };
}

import { z } from "zod";
import { describeRedCheck } from "@/server/core/gates/judging/known-errors";
import { awaitsOwnBaseline, awaitsSetupAgent, ownBaseline } from "@/server/core/run/plan/plan-settings";
import { paragraphs } from "@/workers/agent/roles/sections";
import type { AgentTask } from "@/workers/agent/task";
import { keepBothEnds } from "@/workers/agent/tools/cut-output";
import { defineTool } from "@/workers/agent/tools/tool";
import { readGateResults } from "@/workers/jobs/building/read-gate-results";
import type { JobContext } from "@/workers/jobs/context/job-context";

/** The base is checked while planning goes on, so its results come by a tool and not in the prompt. */
export function withBaseResults<Ending>({ job, survey }: JobContext, task: AgentTask<Ending>): AgentTask<Ending> {
  const tool = defineTool({
    name: "gate_results",
    description:
      "Wait for the factory's own run of the gates on the code before any change, and see what already fails. That spares you running the whole suite.",
    schema: z.object({}),
    async run() {
      const run = await job.until((now) => (awaitsOwnBaseline(now) ? undefined : now));
      const { text } = await readGateResults(job.run.id, survey.base);
      const { dropped = [], redChecks = [] } = ownBaseline(run) ?? {};
      const output = paragraphs(
        keepBothEnds(text) || "No gate ran.",
        ...dropped.map(({ gate, reason }) => `The gate "${gate}" is left out. ${reason}`),
        ...redChecks.map(describeRedCheck),
        awaitsSetupAgent(run) && "Another agent is mending the set-up and the gates, so the plan need not.",
      );
      return { output };
    },
  });
  return { ...task, extraTools: [...(task.extraTools ?? []), tool] };
}

import { type Asked, askSchema } from "@/server/core/run/amendments/questions";
import type { AgentTask } from "../task";
import { defineTool } from "../tools/tool";

const ASK = {
  name: "ask",
  description:
    "Ask a person one question, and wait for the answer. Ask only where a wrong guess would be costly, and neither the brief nor the code settles it.",
};

const DECIDE =
  "Nobody is expected to answer in this run. Decide as its brief and the code suggest, and state what you chose in `assumptions` when you submit.";

/** The task with `ask`. Where nobody is expected, `leftToAgent` records the question and the work goes straight on. */
export function withAsk<Ending>(
  task: AgentTask<Ending>,
  leftToAgent?: (asked: Asked) => Promise<unknown>,
): AgentTask<Ending | { asked: Asked }> {
  if (leftToAgent) {
    const run = (asked: Asked): Promise<{ output: string }> => leftToAgent(asked).then(() => ({ output: DECIDE }));
    return { ...task, extraTools: [...(task.extraTools ?? []), defineTool({ ...ASK, schema: askSchema, run })] };
  }
  const schema = askSchema.transform((asked) => ({ asked }));
  const waits = "Asked. This work now waits, and goes on when a person has answered.";
  return { ...task, endings: [...task.endings, { ...ASK, schema, waits }] };
}

import type { AgentTask, EndingTool } from "../task";
import type { ToolContext } from "../tools/tool";
import { paragraphs } from "./sections";

export const HELD_BACK = "Nothing was submitted yet.";

/** Sends the task's submissions back for as long as `toRead` has something that the agent must read first. */
export function holdingBack<Ending>(
  task: AgentTask<Ending>,
  toRead: (context: ToolContext) => Promise<string>,
): AgentTask<Ending> {
  const guarded = (submit: EndingTool<Ending>): EndingTool<Ending> => ({
    ...submit,
    async holdBack(context) {
      const earlier = await submit.holdBack?.(context);
      if (earlier) return earlier;
      const text = await toRead(context);
      return text && paragraphs(`${HELD_BACK} Read this, then call ${submit.name} again.`, text);
    },
  });
  return { ...task, endings: task.endings.map((each) => (each.name.startsWith("submit_") ? guarded(each) : each)) };
}

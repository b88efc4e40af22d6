import type { Session } from "./session";
import type { Tool, ToolContext, ToolResult } from "./tools/tool";

const NOTE = "[Set-up is still running, so nothing that it installs or generates was searched. `bash` waits for it.]";

/**
 * The tool, for one that only reads. While a first set-up takes its minutes, the bare checkout answers, so that planning
 * does not wait. What that cannot answer may be among the files to come, and waits for them.
 */
export function lookingAhead(tool: Tool, { standIn }: Session): Tool {
  async function run(input: unknown, context: ToolContext): Promise<ToolResult> {
    const bare = await standIn?.();
    const early = bare && (await tool.run(input, { ...context, workspace: async () => bare }));
    if (!early || early.isError) return tool.run(input, context);
    return tool.name === "read" ? early : { ...early, output: `${early.output}\n${NOTE}` };
  }
  return { ...tool, run };
}

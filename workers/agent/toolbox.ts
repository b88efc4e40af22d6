import { z } from "zod";
import type { DescribedTool, ToolCall } from "@/server/core/agents/turn";
import { canWrite, type WorkingTool } from "@/server/core/run/plan/contract";
import type { Journal } from "./journal";
import { lookingAhead } from "./look-ahead";
import type { Session } from "./session";
import type { AgentTask, EndingTool } from "./task";
import { bashTool } from "./tools/command-tools";
import { editTool, writeTool } from "./tools/file-tools";
import { readTool } from "./tools/read-tool";
import { globTool, grepTool } from "./tools/search-tools";
import { failure, type Tool, type ToolResult, type ToolSpec } from "./tools/tool";

const WORKING: Record<WorkingTool, Tool> = {
  read: readTool,
  write: writeTool,
  edit: editTool,
  bash: bashTool,
  grep: grepTool,
  glob: globTool,
};

export interface Toolbox {
  tools: DescribedTool[];
  /** Records the result in the journal, too. */
  carryOut(call: ToolCall): Promise<ToolResult>;
}

export function allowedTools({ agent }: Pick<Session, "agent">, ceiling: readonly WorkingTool[]): WorkingTool[] {
  return ceiling.filter((name) => agent.tools?.includes(name) ?? true);
}

/** Upper bounds are checked here, and not sent: local servers compile them to grammars too large to load. */
function describeTool({ name, description, schema, ...rest }: ToolSpec & Partial<DescribedTool>): DescribedTool {
  // An MCP server's tool comes with a JSON Schema of its own.
  if (rest.inputSchema) return { name, description, inputSchema: rest.inputSchema };
  const { $schema: _, ...inputSchema } = z.toJSONSchema(schema, {
    io: "input",
    override({ jsonSchema }) {
      for (const key of ["maxLength", "maxItems", "maximum", "pattern", "propertyNames"]) delete jsonSchema[key];
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
    },
  });
  return { name, description, inputSchema };
}

function invalid(tool: string, problems: string[]): ToolResult {
  const list = problems.slice(0, 50).map((problem) => `- ${problem}`);
  return failure(`Invalid arguments for ${tool}. Correct them and call it again.\n${list.join("\n")}`);
}

function describeIssue({ path, message }: z.core.$ZodIssue): string {
  return path.length > 0 ? `${path.join(".")}: ${message}` : message;
}

export function openToolbox<Ending>(
  { session, task, journal }: { session: Session; task: AgentTask<Ending>; journal: Journal },
  withWorkingTools = true,
): Toolbox {
  const allowed = allowedTools(session, task.workingTools);
  const tools: (Tool | EndingTool<Ending>)[] = [
    ...(withWorkingTools
      ? allowed.map((name) => (canWrite([name]) ? WORKING[name] : lookingAhead(WORKING[name], session)))
      : []),
    ...(canWrite(allowed) ? (task.toolsForWriters ?? []) : []),
    ...(allowed.includes("bash") ? (task.toolsWithShell ?? []) : []),
    ...(task.extraTools ?? []),
    ...task.endings,
  ];

  async function resultOf({ tool: name, input }: ToolCall): Promise<ToolResult> {
    const tool = tools.find((each) => each.name === name);
    if (!tool) return failure(`There is no tool "${name}". You have: ${tools.map((each) => each.name).join(", ")}.`);
    if (typeof input === "string") return invalid(name, ["they are not a complete, valid JSON object"]);
    const parsed = tool.schema.safeParse(input);
    if (!parsed.success) return invalid(name, parsed.error.issues.map(describeIssue));
    const context = { ...session, turns: journal.turns };
    if ("run" in tool) return tool.run(parsed.data, context);
    const unread = await tool.holdBack?.(context);
    if (unread) return failure(unread);
    const problems = (await tool.check?.(parsed.data as Ending)) ?? [];
    return problems.length > 0 ? invalid(name, problems) : { output: tool.waits ?? "Received. This work is finished." };
  }

  return {
    tools: tools.map(describeTool),
    async carryOut(call) {
      const result = await resultOf(call);
      await journal.result(call, result);
      return result;
    },
  };
}

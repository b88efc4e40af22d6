import type { z } from "zod";
import type { ToolCall } from "@/server/core/agents/turn";
import type { AttendedTool } from "@/server/core/attended/attendance";
import { canWrite, type WorkingTool } from "@/server/core/run/plan/contract";
import type { Workspace } from "@/workers/sandbox/workspace/workspace";
import { exchangesOf } from "./conversation";
import { wireSchema } from "./model/wire-schema";
import type { Session } from "./session";
import type { AgentTask, EndingTool } from "./task";
import { bashTool } from "./tools/command-tools";
import { editTool, readTool, writeTool } from "./tools/file-tools";
import { globTool, grepTool } from "./tools/search-tools";
import { failure, type Tool, type ToolResult, type ToolSpec, type ToolStep } from "./tools/tool";

const WORKING: Record<WorkingTool, Tool> = {
  read: readTool,
  write: writeTool,
  edit: editTool,
  bash: bashTool,
  grep: grepTool,
  glob: globTool,
};

export interface Toolbox {
  specs: ToolSpec[];
  /** The workspace that the tools work in, opened on first use. */
  workspace(): Promise<Workspace>;
  carryOut(call: ToolCall): Promise<ToolResult>;
}

export function allowedTools(session: Session, ceiling: readonly WorkingTool[]): WorkingTool[] {
  return ceiling.filter((name) => session.agent.tools?.includes(name) ?? true);
}

/** A tool as an outside agent is told of it. */
export function describeTool({ name, description, schema }: ToolSpec): AttendedTool {
  return { name, description, inputSchema: wireSchema(schema) };
}

function invalid(tool: string, problems: string[]): ToolResult {
  const list = problems.slice(0, 50).map((problem) => `- ${problem}`);
  return failure(`Invalid arguments for ${tool}. Correct them and call it again.\n${list.join("\n")}`);
}

function describe({ path, message }: z.core.$ZodIssue): string {
  return path.length > 0 ? `${path.join(".")}: ${message}` : message;
}

export function openToolbox<Ending>(session: Session, task: AgentTask<Ending>, withWorkingTools = true): Toolbox {
  const allowed = allowedTools(session, task.workingTools);
  let opening: Promise<Workspace> | undefined;
  const steps: ToolStep[] = exchangesOf(session.host.history)
    .flatMap(({ calls }) => calls)
    .flatMap(({ call, result }) => (result && !result.isError ? { call, output: result.output } : []));
  const context = { steps, signal: session.signal, workspace: () => (opening ??= session.workspace()) };
  const tools: (Tool | EndingTool<Ending>)[] = [
    ...(withWorkingTools ? allowed.map((name) => WORKING[name]) : []),
    ...(canWrite(allowed) ? (task.toolsForWriters ?? []) : []),
    ...(task.extraTools ?? []),
    ...task.endings,
  ];
  return {
    specs: tools,
    workspace: context.workspace,
    async carryOut(call) {
      const { tool: name, input } = call;
      const tool = tools.find((each) => each.name === name);
      if (!tool) return failure(`There is no tool "${name}". You have: ${tools.map((each) => each.name).join(", ")}.`);
      if (typeof input === "string") return invalid(name, ["they are not a complete, valid JSON object"]);
      const parsed = tool.schema.safeParse(input);
      if (!parsed.success) return invalid(name, parsed.error.issues.map(describe));
      if ("run" in tool) {
        const result = await tool.run(parsed.data, context);
        if (!result.isError) steps.push({ call, output: result.output });
        return result;
      }
      const problems = (await tool.check?.(parsed.data as Ending)) ?? [];
      return problems.length > 0 ? invalid(name, problems) : { output: "Received." };
    },
  };
}

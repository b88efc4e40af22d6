import { posix } from "node:path";
import { z } from "zod";
import type { ResultTurn, Turn } from "@/server/core/agents/turn";
import { ROOT } from "@/workers/sandbox/drivers/driver";
import { pathInWorkspace } from "@/workers/sandbox/workspace/place-file";
import type { Workspace } from "@/workers/sandbox/workspace/workspace";

/** What a model writes for people or other agents to read. */
export const proseSchema = z.string().trim().min(1).max(20_000);

/** Text that can be passed to a program. */
export function argumentOf(maxLength: number): z.ZodString {
  const text = z.string().min(1).max(maxLength);
  return text.refine((given) => !given.includes("\0"), "must not hold a NUL character");
}

export const argumentSchema = argumentOf(4_000);

/** One spelling for each place: relative inside the workspace, whose root is ".", and absolute outside it. */
export function normalizePath(given: string): string {
  const absolute = posix.resolve(ROOT, given);
  if (absolute === ROOT) return ".";
  // The slash stays, so that a folder's name is never taken for a file to make.
  const slash = given.endsWith("/") && absolute !== "/" ? "/" : "";
  return (pathInWorkspace(absolute) ?? absolute) + slash;
}

/** Every tool takes its paths through this. */
export const pathSchema = argumentSchema.overwrite(normalizePath).describe("Relative to the workspace, or absolute");

export interface ToolSpec {
  name: string;
  description: string;
  schema: z.ZodType;
}

export interface ToolResult extends Pick<ResultTurn, "output" | "images"> {
  isError?: boolean;
  mayHaveWritten?: boolean;
  /** The files that the call has let the agent change. */
  granted?: string[];
}

export interface ToolContext {
  turns: readonly Turn[];
  workspace(): Promise<Workspace>;
  signal: AbortSignal;
}

/** The model's mistakes are results that it reads. Only a fault of the factory rejects. */
export interface Tool<Input = unknown> extends ToolSpec {
  schema: z.ZodType<Input>;
  run(input: Input, context: ToolContext): Promise<ToolResult>;
}

export function defineTool<Input>(tool: Tool<Input>): Tool<Input> {
  return tool;
}

export function failure(output: string): ToolResult {
  return { output, isError: true };
}

export function leftOutNote(subject: string, reason: string): string {
  return `${subject} will be left out of the commit: ${reason}. If it belongs there, call request_file for it.`;
}

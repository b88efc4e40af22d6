import { posix } from "node:path";
import type { ToolCall, Turn } from "@/server/core/agents/turn";
import { countMarks, MARKS_NOTE } from "@/server/core/text/show-bytes";
import { pathInWorkspace } from "@/workers/sandbox/workspace/place-file";
import { exchangesOf } from "../conversation";

const CUT_READ = /\[Lines \d+ to \d+ of \d+\. Read on with offset \d+\.\]|\[line cut\]/;
const CUT_COMMAND = "[Only the end is shown.";

function successfulCalls(turns: readonly Turn[]): { call: ToolCall; output: string }[] {
  const calls = exchangesOf(turns).flatMap((exchange) => exchange.calls);
  return calls.flatMap(({ call, result }) => (result && !result.isError ? { call, output: result.output } : []));
}

/** Whether the agent has looked at this file, and has never been shown all of it at once. */
export function sawOnlyPart(turns: readonly Turn[], path: string): boolean {
  const file = pathInWorkspace(path) ?? path;
  let partly = false;
  for (const { call, output } of successfulCalls(turns)) {
    const input = (call.input ?? {}) as { path?: unknown; offset?: unknown; command?: unknown };
    if (call.tool === "bash")
      partly ||=
        output.includes(CUT_COMMAND) &&
        /\bcat\b/.test(String(input.command)) &&
        String(input.command).includes(posix.basename(file));
    if (typeof input.path !== "string" || (pathInWorkspace(input.path) ?? input.path) !== file) continue;
    // An agent that wrote the whole file knows all of it.
    if (call.tool === "write") return false;
    if (call.tool !== "read") continue;
    if (Number(input.offset) > 1 || CUT_READ.test(output)) partly = true;
    else return false;
  }
  return partly;
}

/** Whether `after` gains something that `read` showed in place of a file's own bytes. */
export function copiesView(turns: readonly Turn[], { before, after }: { before: string; after: string }): boolean {
  const shown = (text: string): boolean =>
    successfulCalls(turns).some(({ call, output }) => call.tool === "read" && output.includes(text));
  const note = CUT_READ.exec(after)?.[0];
  if (note && !before.includes(note) && shown(note)) return true;
  return countMarks(after) > countMarks(before) && shown(MARKS_NOTE);
}

import { randomUUID } from "node:crypto";
import type { ReplyTurn, ResultTurn } from "@/server/core/agents/turn";
import { checkLease, type Holding, WORK_ENDED } from "@/server/core/attended/check-lease";
import { MillwrightError } from "@/server/core/errors";
import { must } from "@/server/core/run/lookup";
import { hideFromAgent } from "@/server/platform/log/hide-from-agent";
import { foldRun, loadRun } from "@/server/platform/log/load-run";
import { runStream } from "@/server/platform/log/streams";
import { waitFor } from "@/server/platform/log/wait-for";
import { readThread } from "@/server/runs/read-thread";
import { changeAttendance } from "./change-attendance";
import { readAttendance } from "./read-attendance";

export interface ToolAnswer extends Pick<ResultTurn, "output" | "isError" | "images"> {
  /** What people have written to the agent since its last call. */
  messages: string[];
}

/** Has the work's worker carry out one call in its sandbox, and renews the lease. Without `tool` it is the role's `submit_` tool. */
export async function callTool(
  options: Holding & { tool?: string; input: object; signal?: AbortSignal },
): Promise<ToolAnswer> {
  const { runId, lease, input, signal } = options;
  const { run, seq: after } = await foldRun(runId);
  const { key, thread, tools } = checkLease(await readAttendance(runId), run, options);
  const work = must(run.work[key], "such work").id;
  const submitTool = tools.find(({ name }) => name.startsWith("submit_"));
  const tool = options.tool ?? must(submitTool, "tool to submit with").name;
  const id = `call_${randomUUID()}`;
  const turn: ReplyTurn = {
    kind: "reply",
    parts: [{ type: "call", id, tool, input }],
    contextTokens: 0,
    model: "attended",
  };
  await changeAttendance(runId, (attendance) => {
    checkLease(attendance, run, options);
    return [
      { type: "attended.called", data: { lease, tool } },
      { type: "turn", data: { thread: work, turn } },
    ];
  });

  const stream = runStream(runId);
  return waitFor({ stream, signal }, async () => {
    // Read first, since a result is logged before its work ends.
    const hasEnded = (await loadRun(runId)).work[key]?.id !== work;
    const turns = await hideFromAgent(await readThread({ stream, thread, after }), stream);
    const at = turns.findIndex((each) => each.kind === "result" && each.callId === id);
    if (at === -1 && hasEnded) throw new MillwrightError("conflict", WORK_ENDED);
    if (at === -1) return undefined;
    const { output, isError, images } = turns[at] as ResultTurn;
    // `after` leaves out no turn since the run's last other event, so earlier calls and their prompts can be here too.
    const since = turns.slice(0, at).findLastIndex(({ kind }) => kind === "result") + 1;
    const messages = turns
      .slice(since, at)
      .flatMap((each) => (each.kind === "prompt" && each.isMessage ? each.text : []));
    return { output, isError, images, messages };
  });
}

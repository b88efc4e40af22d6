import type { Harness } from "@/server/core/agents/harness";
import type { Turn } from "@/server/core/agents/turn";
import { must } from "@/server/core/run/lookup";
import type { ExecResult } from "@/workers/sandbox/workspace/workspace";
import type { AgentOutcome } from "../agent-host";
import { transcriptOf } from "../context-size";
import { Journal } from "../journal";
import { judgeProgress } from "../judge-progress";
import { openModel } from "../model/open-model";
import { paragraphs, section } from "../roles/sections";
import type { Session } from "../session";
import type { AgentTask } from "../task";
import { allowedTools, openToolbox } from "../toolbox";
import type { HarnessRun } from "./follow-agent";
import type { Launch } from "./launch";
import { launchAcp } from "./launch-acp";
import { launchClaudeCode } from "./launch-claude-code";
import { launchCodex } from "./launch-codex";
import { openGateway } from "./open-gateway";

const TRANSCRIPT_CHARACTERS = 60_000;

/** An agent's own conversation ends with its process, so a new one is told what has happened. */
function promptFor(turns: Turn[]): string {
  const firstReply = turns.findIndex(({ kind }) => kind === "reply");
  const afterSteps = turns.findLastIndex(({ kind }) => kind !== "prompt") + 1;
  const texts = (some: Turn[]): string[] => some.flatMap((turn) => (turn.kind === "prompt" ? turn.text : []));
  if (firstReply === -1) return paragraphs(...texts(turns));
  return paragraphs(
    ...texts(turns.slice(0, firstReply)),
    "You have worked on this already. Here is what happened; carry on from there.",
    section("earlier-steps", transcriptOf(turns.slice(firstReply, afterSteps), TRANSCRIPT_CHARACTERS)),
    ...texts(turns.slice(afterSteps)),
  );
}

function launch(harness: Harness, options: Launch): Promise<ExecResult> {
  if (harness.kind === "acp") return launchAcp(options, harness);
  return harness.kind === "codex" ? launchCodex(options, harness.version) : launchClaudeCode(options);
}

/** One start of the agent's process. Null means that the journal decides what comes next. */
async function runOnce<Ending>(harness: Harness, run: HarnessRun<Ending>): Promise<AgentOutcome<Ending> | null> {
  const { session, journal } = run;
  const workspace = await session.workspace();
  const before = journal.turns.length;
  const gateway = await openGateway(run, workspace);
  const [exit] = await Promise.allSettled([
    launch(harness, {
      workspace,
      gateway,
      model: run.model,
      instructions: session.agent.instructions,
      prompt: promptFor(journal.turns),
      signal: AbortSignal.any([session.signal, gateway.signal]),
    }),
  ]);
  const { halt, refusal } = await gateway.close();
  session.signal.throwIfAborted();
  if (halt && "error" in halt) throw halt.error;
  if (halt) return "outcome" in halt ? halt.outcome : null;
  if (exit.status === "rejected") throw exit.reason;
  if (refusal) return { kind: "refused", reason: refusal };
  if (journal.turns.length > before) return null;
  const said = [exit.value.output.trim().slice(-2_000), exit.value.stoppedBy].filter(Boolean).join("\n");
  const fix = "Check its version or command in Settings, or choose another harness.";
  return {
    kind: "refused",
    reason: `The ${harness.kind} harness stopped without calling the model. ${fix}\n${said}`.trim(),
  };
}

/** Like `runLoop`, but an outside agent does the work, and the journal is filled from its traffic at the gateway. */
export async function runHarness<Ending>(session: Session, task: AgentTask<Ending>): Promise<AgentOutcome<Ending>> {
  const harness = must(session.harness, "harness");
  // With a shell an agent can do all that its own tools can. Without one it gets Millwright's tools instead.
  const onlyOurTools = !allowedTools(session, task.workingTools).includes("bash");
  const journal = new Journal(session.host);
  const toolbox = openToolbox({ session, task, journal }, onlyOurTools);
  const [model] = await Promise.all([openModel(session.model), journal.begin(session, task)]);
  const run = { session, role: task.role, journal, model, task, toolbox, onlyOurTools };
  for (;;) {
    await journal.abandonCalls();
    await journal.addMessages("outcome" in judgeProgress(journal.turns, session, task));
    const progress = judgeProgress(journal.turns, session, task);
    if ("outcome" in progress) return progress.outcome;
    if (progress.reminder) await journal.prompt(progress.reminder.id, progress.reminder.text);
    const outcome = await runOnce(harness, run);
    if (outcome) return outcome;
  }
}

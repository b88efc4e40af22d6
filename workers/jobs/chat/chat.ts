import { z } from "zod";
import { listAgents, readAgent } from "@/server/agents/read-agents";
import { proposeRun, proposeSave } from "@/server/chats/propose";
import { builderThread, type Proposal, type Step } from "@/server/core/chat/chat";
import { chatOf } from "@/server/core/chat/evolve-chat";
import { event, type RunEvent } from "@/server/core/run/events";
import { must } from "@/server/core/run/lookup";
import { readThread } from "@/server/runs/read-thread";
import { builtInAgent, type Role } from "@/workers/agent/built-in-agents";
import { type CardRequest, runBuilder } from "@/workers/agent/roles/builder";
import { runStandalone } from "@/workers/agent/roles/standalone";
import type { Session } from "@/workers/agent/session";
import { emptyWorkspaceOptions } from "@/workers/jobs/context/empty-workspace";
import type { JobContext } from "@/workers/jobs/context/job-context";
import { restore, storeBundles } from "@/workers/jobs/context/project-repository";
import { READING, runRole } from "@/workers/jobs/roles/run-role";
import { defineLeasedJob } from "@/workers/runtime/define-job";
import type { Job } from "@/workers/runtime/job";
import type { Workspace, WorkspaceOptions } from "@/workers/sandbox/workspace/workspace";

type ChatJob = Job<"chat">;

/** All of a conversation's calls are metered as the builder's, though it is no role of a run. */
const BUILDER = "builder" as Role;

function contextFor(job: ChatJob, empty: WorkspaceOptions): JobContext {
  return {
    job,
    repository: empty.repository,
    settings: empty.settings,
    governance: async () => [],
    workspaceOptions: (commit) => ({ ...empty, commit, signal: job.signal }),
    recordWith: (bundles, decide) =>
      job.record(async (now, { client }) => {
        await storeBundles(client, now.projectId, bundles);
        return decide(now);
      }),
  };
}

/** Marks live text with its call, so that a viewer can drop what arrives after the reply itself. */
function streaming(job: ChatJob, session: Session): Session {
  const onText = (text: string): void => job.live(Object.keys(job.latest().meter.reservations)[0] ?? null, text);
  return { ...session, host: { ...session.host, onText } };
}

async function reply(job: ChatJob, step: Step & { kind: "reply" }, empty: WorkspaceOptions): Promise<void> {
  const { model, language, context: contextNumber } = chatOf(job.run);
  const agents = (await listAgents()).map(
    ({ name, number, builtIn, agent }) =>
      `${name} (${builtIn ? "built in" : `version ${number}`}): ${agent.description}`,
  );
  const { said, news } = step;
  const part = { role: BUILDER, thread: builderThread(contextNumber), agent: builtInAgent("builder") };
  const options = { commit: empty.commit, workspace: READING, model: { id: model }, part };
  const result = await runRole<Proposal | null>(contextFor(job, empty), options, async (session) => {
    const propose = async (request: CardRequest): Promise<Proposal> =>
      request.kind === "save"
        ? proposeSave(request.text, await readThread({ stream: job.stream, thread: part.thread }))
        : proposeRun({ ...request, model: session.model.id });
    const read = async (name: string): Promise<string> => (await readAgent({ name })).text;
    const input = { said, news, language, agents, readAgent: read, check: propose };
    const outcome = await runBuilder(streaming(job, session), input);
    return outcome.kind === "ended"
      ? { ...outcome, ending: outcome.ending && (await propose(outcome.ending)) }
      : outcome;
  });
  if (!result) return;
  await job.record([
    "ending" in result
      ? event("chat.replied", { proposal: result.ending })
      : event("chat.stopped", { problem: result.noVerdict }),
  ]);
}

async function runAgent(job: ChatJob, step: Step & { kind: "run" }, empty: WorkspaceOptions): Promise<void> {
  const { card } = step;
  const context = contextFor(job, empty);
  const { repository } = context;
  if (step.checkpoint) await restore(repository, job.run.projectId, step.checkpoint);

  async function checkpoint(workspace: Workspace, results: RunEvent[]): Promise<void> {
    const commit = await repository.commit({
      tree: await workspace.snapshot(),
      parents: [],
      // No other work may share the commit, whose bundle goes when this work has done with it.
      message: `${job.work.id}\n`,
      at: 0,
    });
    await context.recordWith([await repository.bundle(commit, [])], () => [
      ...results,
      event("chat.checkpointed", { commit }),
    ]);
  }

  const { agent: saved } = await readAgent({ name: card.name, number: card.number });
  const agent = { ...saved, sandbox: { ...saved.sandbox, timeoutMs: card.timeoutMs } };
  const result = await runRole(
    context,
    {
      commit: step.checkpoint ?? empty.commit,
      workspace: { access: "write" },
      model: { id: card.model },
      part: { role: BUILDER, thread: `card:${card.id}`, agent },
      checkpoint,
    },
    (session) => runStandalone(streaming(job, session), card),
  );
  if (!result) return;
  const ran = "ending" in result ? { answer: result.ending } : { problem: result.noVerdict };
  await job.record([...result.results, event("chat.ran", ran)]);
}

/** One step of a conversation: the builder's reply, or the run of an agent that a person has approved. */
export const chat = defineLeasedJob({
  payload: z.object({ step: z.int() }),
  async run(job: ChatJob): Promise<void> {
    const step = must(chatOf(job.run).step, "step");
    const empty = await emptyWorkspaceOptions();
    await (step.kind === "reply" ? reply(job, step, empty) : runAgent(job, step, empty));
  },
});

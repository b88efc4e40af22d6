import { z } from "zod";
import { listAgents, readAgent } from "@/server/agents/read-agents";
import { proposeRun, proposeSave } from "@/server/chats/propose";
import {
  builderThread,
  type CardProposal,
  type Chat,
  type ChatEvent,
  type ChatStep,
  type ChatTask,
} from "@/server/core/chat/chat";
import type { WorkEvent } from "@/server/core/work/events";
import { chooseModel } from "@/server/models/choose-model";
import { NO_PROJECT } from "@/server/platform/projections/project-work";
import { readThread } from "@/server/runs/read-thread";
import { listModels } from "@/workers/agent/model/list-models";
import { builderTask, type CardRequest } from "@/workers/agent/roles/builder";
import { standaloneTask } from "@/workers/agent/roles/standalone";
import { emptyWorkspaceOptions } from "@/workers/jobs/context/empty-workspace";
import { projectRepository } from "@/workers/jobs/context/project-repository";
import { READING } from "@/workers/jobs/roles/agent-workspace";
import { runAgent } from "@/workers/jobs/roles/run-agent";
import type { AnyJob, LeasedJob } from "@/workers/runtime/leased-job";
import type { Workspace, WorkspaceOptions } from "@/workers/sandbox/workspace/workspace";

type ChatJob = AnyJob<Chat, ChatEvent, ChatTask>;

/** All of a conversation's calls are metered as the builder's, also those of an agent that it tries out. */
const ROLE = "builder";

/** Marks live text with its call, so that a viewer can drop what arrives after the reply itself. */
function liveText(job: ChatJob): (text: string) => void {
  return (text) => job.live(Object.keys(job.latest().meter.reservations)[0] ?? null, text);
}

async function reply(job: ChatJob, step: ChatStep & { kind: "reply" }, empty: WorkspaceOptions): Promise<void> {
  const { model, language, context } = job.owner;
  const agents = (await listAgents()).map(
    ({ name, number, builtIn, agent }) =>
      `${name} (${builtIn ? "built in" : `version ${number}`}): ${agent.description}`,
  );
  const { said, news } = step;
  const thread = builderThread(context);
  const propose = async (request: CardRequest): Promise<CardProposal> =>
    request.kind === "save"
      ? proposeSave(request.text, await readThread({ stream: job.stream, thread }))
      : proposeRun(request, (await chooseModel({ role: ROLE, id: model, list: listModels })).id);
  const read = async (name: string): Promise<string> => (await readAgent({ name })).text;
  const { agent } = await readAgent({ name: ROLE });
  const workspace = { ...empty, ...READING };
  const options = { agent, role: ROLE, thread, model: { id: model }, workspace, onText: liveText(job) };
  const task = builderTask({ said, news, language, agents, readAgent: read, check: propose });
  const result = await runAgent(job, options, task);
  if (!result) return;
  await job.record([
    "ending" in result
      ? { type: "chat.replied", data: { proposal: result.ending && (await propose(result.ending)) } }
      : { type: "chat.stopped", data: { problem: result.noVerdict } },
  ]);
}

async function tryAgent(job: ChatJob, step: ChatStep & { kind: "run" }, empty: WorkspaceOptions): Promise<void> {
  const { card } = step;
  const repository = await projectRepository(NO_PROJECT, step.checkpoint ? [step.checkpoint] : []);

  async function checkpoint(workspace: Workspace, results: WorkEvent[]): Promise<void> {
    const commit = await repository.commit({
      tree: await workspace.snapshot(),
      parents: [],
      // The message makes the commit this work's alone, since its bundle is deleted when the work has done with it.
      message: `${job.work.id}\n`,
      at: 0,
    });
    const events: ChatEvent[] = [...results, { type: "chat.checkpointed", data: { commit } }];
    await job.record(await repository.storing([null, commit], () => events));
  }

  const { agent: saved } = await readAgent({ name: card.name, number: card.number });
  const agent = { ...saved, sandbox: { ...saved.sandbox, timeoutMs: card.timeoutMs } };
  const workspace = { ...empty, commit: step.checkpoint ?? empty.commit };
  const options = { agent, role: ROLE, thread: `card:${card.id}`, model: { id: card.model }, workspace, checkpoint };
  const result = await runAgent(job, { ...options, onText: liveText(job) }, standaloneTask(agent, card.prompt));
  if (!result) return;
  const ran = "ending" in result ? { answer: result.ending } : { problem: result.noVerdict };
  await job.record([...result.results, { type: "chat.ran", data: ran }]);
}

/** One step of a conversation: the builder's reply, or the run of an agent that a person has approved. */
export const chat: LeasedJob<ChatJob> = {
  payload: z.object({ step: z.int() }),
  async run(job: ChatJob): Promise<void> {
    const { step } = job.owner;
    const empty = { ...(await emptyWorkspaceOptions()), signal: job.signal };
    if (step?.kind === "reply") await reply(job, step, empty);
    else if (step) await tryAgent(job, step, empty);
  },
};

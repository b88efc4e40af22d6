import { isSame } from "@/server/core/edit/plain-values";
import { needsPerson } from "@/server/core/errors";
import { clip } from "@/server/core/gates/judging/judge-run";
import { event, type RunEvent } from "@/server/core/run/events";
import { must } from "@/server/core/run/lookup";
import { checkSetupChange, judgeTrial, leastChange, MAX_TRIALS } from "@/server/core/run/plan/judge-setup";
import { projectSettings } from "@/server/core/run/plan/plan-settings";
import { isDeclared } from "@/server/core/run/plan/setup-agent";
import type { SetupWork } from "@/server/core/run/plan/state";
import type { Run } from "@/server/core/run/state";
import { findSecrets } from "@/server/core/secrets/find-secrets";
import { partsOf, type SettingsChange, withChange } from "@/server/core/settings/settings-change";
import { redactorOf } from "@/server/platform/log/redact";
import { paragraphs } from "@/workers/agent/roles/sections";
import { type SetupEnding, type SetupInput, setupTask } from "@/workers/agent/roles/setup";
import { allowedTools } from "@/workers/agent/toolbox";
import { readGateResults } from "@/workers/jobs/building/read-gate-results";
import { type JobContext, openJobContext } from "@/workers/jobs/context/job-context";
import { READING } from "@/workers/jobs/roles/agent-workspace";
import { chooseAgent } from "@/workers/jobs/roles/choose-agent";
import { runRole } from "@/workers/jobs/roles/run-role";
import type { Job } from "@/workers/runtime/leased-job";
import { describeToolchains } from "@/workers/sandbox/describe-toolchains";
import { openWorkspace } from "@/workers/sandbox/workspace/open-workspace";
import type { Workspace } from "@/workers/sandbox/workspace/workspace";
import { passesWithoutTests, trySettings, withAdviceFor } from "./try-settings";

const MAX_GATE_OUTPUT = 6_000;

function workOf(run: Run): SetupWork {
  return must(run.setupAgent, "set-up agent");
}

/** Negative unless these very settings have been tried. */
function trialOf(run: Run, given: SettingsChange): number {
  const change = leastChange(run, given);
  return workOf(run).trials.findLastIndex((trial) => isSame(trial.change, change));
}

/** Each trial is in the log, so a worker that takes over neither repeats a good one nor gets more. */
async function tryOut(job: Job, given: SettingsChange): ReturnType<SetupInput["tryOut"]> {
  const run = job.latest();
  const problems = checkSetupChange(run, given);
  if (problems.length > 0) return { problems };
  const { trials } = workOf(run);
  const left = MAX_TRIALS - trials.length;
  const earlier = trials[trialOf(run, given)];
  if (earlier?.refusals.length === 0) return { trial: earlier, output: "", left };
  if (left <= 0) return { problems: ["No trial is left. Submit settings that have worked, or call give_up."] };
  const change = leastChange(run, given);
  const context = await openJobContext(job, [], withChange(projectSettings(run), change));
  const { baseline: found, results } = await trySettings(context, { proposed: false });
  const baseline = { ...withAdviceFor("your settings", found), lastValidation: job.latest().validationCount };
  const isHollow = baseline.problems.length === 0 && (await passesWithoutTests(context, results));
  const trial = judgeTrial(run, { change, baseline, passesWithoutTests: isHollow });
  await job.record([event("setup.tried", trial)]);
  const logs = new Set(results.map(({ log, failure }) => failure && clip(log.trim(), MAX_GATE_OUTPUT, "end")));
  const output = paragraphs(...results.map(({ gate, status, summary }) => `${gate}: ${status}. ${summary}`), ...logs);
  return { trial, output, left: left - 1 };
}

/** The agent's scratch workspace follows its latest trial. It has a network, and so nothing that is private. */
function openShell({ job, survey, settings, workspaceOptions }: JobContext): () => Promise<Workspace> {
  let current: { trials: number; workspace: Workspace } | undefined;
  job.onEnd(async () => current?.workspace.close());
  return async () => {
    const { trials } = workOf(job.latest());
    if (current?.trials === trials.length) return current.workspace;
    await current?.workspace.close();
    const tried = withChange(settings, trials.at(-1)?.change ?? {});
    const workspace = await openWorkspace({
      ...workspaceOptions(survey.base),
      settings: tried,
      secrets: {},
      references: [],
    });
    current = { trials: trials.length, workspace };
    return workspace;
  };
}

function endingEvents(run: Run, ending: SetupEnding): RunEvent[] {
  const { reason } = ending;
  if ("change" in ending)
    return [
      event("setup.ended", { how: "mended", reason, trial: trialOf(run, ending.change), plans: run.plans.length }),
    ];
  const hosts = [...new Set(ending.hosts)].filter((host) => !run.policy.allowedHosts.includes(host));
  return [
    // The inbox offers an admin the hosts that a run was refused.
    ...hosts.filter((host) => !run.refusedHosts.includes(host)).map((host) => event("host.refused", { host })),
    event("setup.ended", { how: "gave-up", reason, hosts }),
  ];
}

/** Has an agent find settings that work where the proposed ones fail on the base. */
export async function setup(job: Job<"setup">): Promise<void> {
  const { run } = job;
  const settings = projectSettings(run);
  const context = await openJobContext(job, [], settings);
  const { base } = context.survey;
  const [agent, files, toolchains, { text: output }, { secrets }] = await Promise.all([
    chooseAgent(context, "setup"),
    context.repository.listFiles(base),
    describeToolchains(context.workspaceOptions(base)),
    readGateResults(run.id, base),
    redactorOf(job.stream),
  ]);
  const task = setupTask({
    settings,
    baseline: run.baseline && withAdviceFor("your settings", run.baseline),
    output,
    declared: partsOf(settings).filter((part) => isDeclared(run, part)),
    files,
    toolchains,
    refusedHosts: run.refusedHosts,
    // Set-up already gets what the settings hold, and a changed list must repeat it.
    secrets: secrets.filter((each) => findSecrets(JSON.stringify(settings), [each], { pieces: false }).length === 0),
    shell: allowedTools({ agent }, ["bash"]).length > 0 ? openShell(context) : undefined,
    tryOut: (change) => tryOut(job, change),
    async sendBack() {
      if (workOf(job.latest()).wasSentBack) return false;
      await job.record([event("setup.sent-back", {})]);
      return true;
    },
  });
  // A gateway that does not know this role, or a missing model, leaves the run as it would be without the agent.
  const result = await runRole(context, { commit: base, workspace: READING }, task).catch((error) => {
    if (needsPerson(error)) return { noVerdict: error.message };
    throw error;
  });
  if (!result) return;
  await job.record((now) =>
    "ending" in result
      ? endingEvents(now, result.ending)
      : [event("setup.ended", { how: "stopped", reason: result.noVerdict, hosts: [] })],
  );
}

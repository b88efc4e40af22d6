import { namesWith } from "@/server/core/gates/reports/test-names";
import type { TestNames } from "@/server/core/gates/validation";
import { holdsRework } from "@/server/core/run/amendments/lookup";
import { event } from "@/server/core/run/events";
import type { IssueCommit } from "@/server/core/run/issues/state";
import { attemptOf, issueAt, must } from "@/server/core/run/lookup";
import type { Run } from "@/server/core/run/state";
import { trainConflicted } from "@/server/core/run/train/merge-train";
import type { Train } from "@/server/core/run/train/state";
import { allOf } from "@/workers/gates/all-of";
import { checkSettings } from "@/workers/gates/check-settings";
import { checkGate, checkTree } from "@/workers/gates/check-tree";
import { readCommands } from "@/workers/gates/run-gate";
import { type JobContext, openJobContext } from "@/workers/jobs/context/job-context";
import { projectRepository } from "@/workers/jobs/context/project-repository";
import { readPassing, redOf, treeCheckFor, without } from "@/workers/jobs/gating/expected-tests";
import { openGateHost } from "@/workers/jobs/gating/gate-host";
import type { Job } from "@/workers/runtime/leased-job";
import { changeOf, compose, joinUpstream, submissionOf } from "./compose";
import { lookBeforeActing } from "./look-upstream";
import { proveBranch } from "./prove-branch";

async function composeTrain(context: JobContext, { onto, members, upstream }: Train): Promise<string | null> {
  const { job } = context;
  const at = job.work.requestedAt;
  const changes = members.map((member) => changeOf(job.run, member));
  const { commit, relocked, conflict } = await (upstream
    ? joinUpstream(context, { onto, upstream, at })
    : compose(context, { onto, changes, at }));
  if (conflict) {
    await job.record((run) => trainConflicted(run, conflict));
    return null;
  }
  await context.recordWith([onto, commit], () => [event("train.composed", { commit, relocked })]);
  return commit;
}

/** The tests that a member brought. Where it was built on a commit that has been replaced, only its red ones are surely its own. */
async function broughtBy(context: JobContext, run: Run, member: IssueCommit, onHead: TestNames): Promise<TestNames> {
  const { builtOn, ontoTests } = submissionOf(run, member);
  const { tests, proof } = must(attemptOf(run, member)?.checks, "checks");
  const [own, before] = await Promise.all([readPassing(context, tests), readPassing(context, ontoTests)]);
  const current = builtOn.every(
    ({ key, commit }) => issueAt(run, key).candidate?.commit === commit && !issueAt(run, key).block,
  );
  const red = new Set([...proof.red.tests, ...(proof.red.unloaded ?? [])]);
  return Object.fromEntries(
    Object.entries(own).map(([gate, names]) => {
      // What it was built on may have merged since, and those tests are expected already.
      const mergedSince = without(onHead[gate] ?? [], before[gate] ?? []);
      const added = without(without(names, before[gate] ?? []), mergedSince);
      return [gate, added.filter((name) => current || red.has(name))];
    }),
  );
}

/** Tests all that waits to merge as one tree. */
export async function train(job: Job<"train">): Promise<void> {
  const { run } = job;
  const running = must(run.train, "train");
  const { onto, members, upstream } = running;
  if (upstream && !running.composed && !(await lookBeforeActing(job, await projectRepository(run.projectId)))) return;
  const upstreams = upstream ? [upstream] : members.flatMap(({ key }) => issueAt(run, key).upstream ?? []);
  const commits = (running.composed ? [running.composed] : members).map(({ commit }) => commit);
  const context = await openJobContext(job, [onto, ...upstreams, ...commits]);
  const commit = running.composed?.commit ?? (await composeTrain(context, running));
  if (!commit) return;

  const { base, tests: head } = must(run.integration, "integration branch");
  const host = openGateHost(context);
  const target = upstreams[0] ?? base;
  const isReworked = holdsRework(run, members);
  const [tree, commands] = await Promise.all([
    treeCheckFor(context, host, {
      base: onto,
      commit,
      issues: members,
      head,
      upstream: upstreams[0],
      target: isReworked ? target : undefined,
    }),
    readCommands(host, commit),
  ]);
  const onHead = tree.expected;
  const gates = commands.map((command) => ({
    command,
    onCommit: checkGate({ ...tree, fresh: running.freshGates }, command),
  }));
  const [ran, settings, branch] = await allOf([
    allOf(gates.map(({ onCommit }) => onCommit)),
    checkSettings({ ...tree, expected: {} }, [base, ...upstreams]),
    proveBranch(context, { train: running, tree, gates, target }),
  ]);
  let results = ran.map(({ result }) => result);

  // One member may have removed a test that another brought, which shows only once their own gates have reported.
  if (redOf(results).length === 0 && members.length > 1 && !isReworked) {
    const judged = await job.until((now) =>
      members.every((member) => attemptOf(now, member)?.checks) ? now : undefined,
    );
    const brought = await Promise.all(members.map((member) => broughtBy(context, judged, member, onHead)));
    const expected = Object.fromEntries(
      results.map(({ gate }) => {
        const added: string[] = [];
        for (const names of brought) added.push(...without(names[gate] ?? [], added));
        return [gate, [...(onHead[gate] ?? []), ...added]];
      }),
    );
    const isShort = results.some(
      ({ gate, tests }) => without(expected[gate] ?? [], namesWith(tests, "passed")).length > 0,
    );
    if (isShort) results = await checkTree({ ...tree, expected });
  }
  await job.record([event("train.tested", { red: redOf([...results, ...settings]), tests: host.tests, branch })]);
}

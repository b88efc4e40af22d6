import type { Proof } from "@/server/core/gates/validation";
import { holdsRework, isRework } from "@/server/core/run/amendments/lookup";
import { event } from "@/server/core/run/events";
import type { Defect } from "@/server/core/run/findings/defect";
import { compareWithEarlierChecks } from "@/server/core/run/findings/settle-findings";
import type { Checks, Issue, Submission } from "@/server/core/run/issues/state";
import { findingsOf, hasMergedWork, issueAt, lastAttempt, must } from "@/server/core/run/lookup";
import type { Run } from "@/server/core/run/state";
import { checkAttempt } from "@/workers/gates/check-attempt";
import type { TreeCheck } from "@/workers/gates/check-tree";
import { openJobContext } from "@/workers/jobs/context/job-context";
import { gateUnrecorded, redOf, treeCheckFor } from "@/workers/jobs/gating/expected-tests";
import { openGateHost } from "@/workers/jobs/gating/gate-host";
import type { Job } from "@/workers/runtime/leased-job";
import { targetOf } from "./find-target";
import { prepareFindings } from "./prepare-findings";

/** Without a test that was red before the change, an attempt goes back once; after that a person decides. */
function missingRedTest(run: Run, issue: Issue, { red }: Proof): Defect[] {
  if (red.status !== "missing") return [];
  const asked = findingsOf(run, issue).some(({ rule }) => rule === "no-red-test");
  const summary = `No new or changed test fails without this ${issue.contract.kind} and passes with it.`;
  const detail = asked
    ? undefined
    : "Add a test that fails on the code as it was and passes now. If none can be written, submit again.";
  return [{ severity: asked ? "S3" : "S2", rule: "no-red-test", summary, detail }];
}

/** Commits that are green alone can be red together, and no gate has run on the base that they make. */
async function isInherited(tree: TreeCheck, { base, onto, builtOn }: Submission, red: Checks["red"]): Promise<boolean> {
  if (red.length === 0 || builtOn.length === 0) return false;
  const gates = red.map(({ gate }) => gate);
  return redOf(await gateUnrecorded(tree, { commit: base, since: onto, gates })).length > 0;
}

/** The gates and the proofs, on a clean checkout of the submitted commit. */
export async function check(job: Job<"check">): Promise<void> {
  const key = job.task.issue;
  const issue = issueAt(job.run, key);
  const attempt = lastAttempt(issue);
  const submission = must(attempt.submission, "submission");
  const { base, commit, builtOn, ontoTests: head } = submission;
  const heldOut = issue.heldOut?.paths.length ? issue.heldOut : undefined;
  const context = await openJobContext(job, heldOut ? [commit, heldOut.commit] : [commit]);
  const host = openGateHost(context);
  const { contract, upstream } = issue;
  const isReworked = holdsRework(job.run, [...builtOn, { key, commit }]);
  const target = isReworked ? await targetOf(context, issue, submission) : undefined;
  const [tree, branch] = await Promise.all([
    treeCheckFor(context, host, { base, commit, issues: [...builtOn, { key }], head, upstream, target }),
    // A rework answers for the target branch's tests, and not for those that the run added.
    target && !upstream && isRework(job.run, issue, attempt)
      ? context.repository.changes(target, commit).then((changes) => ({ base: target, changes }))
      : undefined,
  ]);
  const { gates, defects, proof, gaps } = await checkAttempt({
    ...tree,
    contract,
    base,
    heldOut,
    target: branch,
    needsRedTest: !hasMergedWork(issue),
    fresh: attempt.freshGates,
  });
  const red = redOf(gates);
  const { fresh, settled } = branch
    ? compareWithEarlierChecks(job.run, issue, { defects, targetTests: Object.values(tree.expected).flat() })
    : { fresh: defects, settled: [] };
  const checks = { red, inherited: await isInherited(tree, submission, red), tests: host.tests, proof, gaps, settled };
  // Behind a red gate the lesser findings are noise: the code will change, and be checked again.
  const known = findingsOf(job.run, issue).filter(
    (finding) => finding.commit === commit && finding.source === "checks",
  );
  const raised = (red.length > 0 ? [] : [...fresh, ...missingRedTest(job.run, issue, proof)]).filter(
    (defect) => !known.some(({ rule, summary }) => rule === defect.rule && summary === defect.summary),
  );
  const findings = await prepareFindings(context, { source: "checks", raisedOn: key, commit }, raised);
  await job.record((run) => [event("attempt.checked", { issue: key, checks }), ...findings(run)]);
}

import { whyNotSignByPolicy } from "@/server/core/autonomy/apply-autonomy";
import { openQuestion } from "@/server/core/readiness/readiness";
import { plural } from "@/server/core/text/format";
import { alertDetail, alertTitle } from "@/server/core/work/budget-alerts";
import { cacheNoticeDetail, cacheNoticeTitle } from "@/server/core/work/cache-misses";
import { isStalled } from "@/server/core/work/retry";
import type { Work } from "@/server/core/work/state";
import { askerOf, describeQuestion, openQuestions } from "../amendments/questions";
import { event, type RunEvent } from "../events";
import { isBlocking } from "../findings/defect";
import { stoppedIssues } from "../issues/dependencies";
import { describeFinding } from "../issues/describe-failures";
import { findingAt, isFinished, issueAt, issuesInOrder } from "../lookup";
import { doubtsAbout, signablePlan } from "../plan/advance-plan";
import { mendingOf } from "../plan/plan-settings";
import { describeSetupOutcome } from "../plan/setup-agent";
import { approvalsMissing, mayMerge, whyNotMerge } from "../shipping/may-merge";
import { holdOn } from "../shipping/pull-request";
import type { Need, Run, RunStatus } from "../state";
import { issueOf, type Task } from "../task";

type About = Partial<Pick<Need, "issue" | "subject">>;

function need(kind: Need["kind"], title: string, detail: string, { issue = null, subject = null }: About = {}): Need {
  return { key: [kind, subject ?? issue].filter(Boolean).join(":"), kind, issue, subject, title, detail };
}

function isShadow(run: Run, { task }: Work<Task>): boolean {
  return (
    task.kind === "verify" &&
    findingAt(run, task.finding).votes.some(({ judge, counts }) => judge === task.judge && !counts)
  );
}

function planningNeeds(run: Run): Need[] {
  const question = openQuestion(run);
  if (question) {
    const output = run.readiness?.output.replace(/^(?=.)/gm, "    ");
    return [need("question", question.title, [question.text, output].filter(Boolean).join("\n\n"))];
  }
  const signable = signablePlan(run);
  if (!signable) return [];
  const { plan, baseline } = signable;
  const title = plan.version > 1 ? `Sign version ${plan.version} of the plan` : "Sign the plan";
  const byPolicy = run.policy.autonomy.level === "by-hand" ? null : whyNotSignByPolicy(run, plan);
  const mended = !run.signed && mendingOf(run) ? describeSetupOutcome(run) : null;
  const doubts = [
    ...(mended ? [mended] : []),
    ...doubtsAbout(run, plan, baseline),
    ...(byPolicy ? [`The policy does not sign it. ${byPolicy}`] : []),
  ];
  return [need("sign", title, doubts.join("\n\n"), { subject: String(plan.version) })];
}

function questionNeeds(run: Run): Need[] {
  return openQuestions(run).map((question) =>
    need("question", `${askerOf(question)} has a question`, describeQuestion(question), {
      issue: question.issue,
      subject: question.id,
    }),
  );
}

function issueNeeds(run: Run): Need[] {
  return issuesInOrder(run).flatMap(({ contract: { key }, block, paused, attempts }) => {
    if (paused) return [need("paused", `${key} is paused`, "", { issue: key })];
    if (!block) return [];
    const failure = block.limit === "s1" ? undefined : attempts.at(-1)?.failure?.text;
    const title = block.limit === "s1" ? `${key} is stopped by an S1` : `${key} is blocked`;
    return [need("blocked", title, [block.reason, failure].filter(Boolean).join("\n\n"), { issue: key })];
  });
}

function findingNeeds(run: Run): Need[] {
  const findings = Object.values(run.findings);
  const needs = findings.flatMap((finding) => {
    const unowned = finding.status === "open" && finding.issue === null && isBlocking(finding.severity);
    if (!unowned && finding.status !== "disputed") return [];
    const title = unowned
      ? `No issue owns the ${finding.severity} ${finding.id}`
      : `The judges disagree on ${finding.id}`;
    return [need("finding", title, describeFinding(finding), { issue: finding.raisedOn, subject: finding.id })];
  });
  const s3s = findings.filter(({ severity, status }) => severity === "S3" && status === "open");
  if (s3s.length === 0) return needs;
  // One batch: it waits until no issue that can go on is left to add to it.
  const stopped = stoppedIssues(run);
  if (issuesInOrder(run).some((issue) => !isFinished(issue) && !stopped.has(issue.contract.key))) return needs;
  const title = `Waive or send back ${plural(s3s.length, "finding")}`;
  return [...needs, need("waivers", title, s3s.map(({ id, summary }) => `${id}: ${summary}`).join("\n"))];
}

/** Work that keeps failing is still tried again, but a person is told. */
function workNeeds(run: Run): Need[] {
  const stalled = Object.entries(run.work).filter(([, work]) => isStalled(work) && !isShadow(run, work));
  const alerts = Object.values(run.meter.alerts).filter(
    ({ issue, spent }) => spent || issue === null || !isFinished(issueAt(run, issue)),
  );
  return [
    ...Object.entries(run.stuck).map(([subject, { reason, issue }]) =>
      need("stuck", "An agent gave no verdict", reason, { issue, subject }),
    ),
    ...stalled.map(([subject, { task, delay }]) =>
      need("stuck", "Work keeps failing", delay?.reason ?? "", { issue: issueOf(task), subject }),
    ),
    ...alerts.map((alert) =>
      need(alert.spent ? "budget" : "alarm", alertTitle(alert), alertDetail(alert), {
        issue: alert.issue,
        subject: alert.budget,
      }),
    ),
  ];
}

function cacheNeeds({ meter }: Run): Need[] {
  return Object.values(meter.cacheNotices ?? {}).flatMap((notice) =>
    notice.dismissed
      ? []
      : need("cache", cacheNoticeTitle(notice), cacheNoticeDetail(notice), { subject: notice.model }),
  );
}

function forgeNeeds(run: Run, status: RunStatus): Need[] {
  const { red } = run.forge;
  const hold = holdOn(run);
  if (hold?.needsPerson) return [need("forge", "The forge will not merge it yet", hold.reason)];
  if (status !== "needs-human" || !run.policy.forge || !red || red.commit !== run.integration?.head) return [];
  const detail = `${red.checks.join(", ")}. ${red.reason} Run them again, ask for changes, or merge on the forge.`;
  return [need("forge", "The forge's checks are red", detail)];
}

/** All that waits for a person. */
function needsOf(run: Run, status: RunStatus): Need[] {
  if (run.ended || run.trial) return [];
  if (run.halt) return [need("halted", "The run has stopped", run.halt)];
  if (status === "ready") {
    const about = { subject: run.integration?.head };
    const manual = run.manualMerge;
    if (manual) return [need("merge", "Finish the merge by hand", `${manual.reason}\n${manual.command}`, about)];
    const isSecond = run.approvals.length > 0 && approvalsMissing(run) > 0;
    return [need("merge", isSecond ? "Give a second approval" : "Approve the merge", "", about)];
  }
  const needs = [
    ...planningNeeds(run),
    ...questionNeeds(run),
    ...issueNeeds(run),
    ...findingNeeds(run),
    ...workNeeds(run),
    ...forgeNeeds(run, status),
  ];
  const allDropped = run.signed && issuesInOrder(run).every((issue) => issue.status === "dropped");
  if (allDropped && status === "needs-human" && needs.length === 0) {
    return [
      need("halted", "Every issue has been dropped", "There is nothing to ship. Change the plan, or cancel the run."),
    ];
  }
  return [...needs, ...cacheNeeds(run)];
}

/** Whether something waits for the answer. Otherwise a person is only being told. */
export function holdsUpWork({ kind }: Pick<Need, "kind">): boolean {
  return kind !== "alarm" && kind !== "cache";
}

function statusOf(run: Run): RunStatus {
  if (run.ended) return run.ended.how;
  if (run.halt) return run.signed ? "needs-human" : "failed";
  if (run.paused) return "paused";
  const open = Object.values(run.work);
  // Reviewers and the train may be waiting for the very gates that keep failing.
  const gatesStalled = open.some((work) => isStalled(work) && ["check", "train"].includes(work.task.kind));
  const waits = ({ task }: Work<Task>): boolean =>
    gatesStalled && ["review", "last-review", "train"].includes(task.kind);
  const active = open.some((work) => !isStalled(work) && !isShadow(run, work) && !waits(work));
  if (mayMerge(run)) return active || holdOn(run)?.needsPerson === false ? "merging" : "needs-human";
  if (active) return run.signed && !run.planRequest ? "building" : "planning";
  return whyNotMerge(run) === null ? "ready" : "needs-human";
}

/** Brings the run's status and its inbox up to date. */
export function syncInbox(run: Run): RunEvent[] {
  const status = statusOf(run);
  const needs = new Map(needsOf(run, status).map((each) => [each.key, each]));
  const isNew = ({ key, title, detail }: Need): boolean =>
    run.inbox[key]?.title !== title || run.inbox[key]?.detail !== detail;
  return [
    ...Object.keys(run.inbox).flatMap((key) => (needs.has(key) ? [] : [event("inbox.closed", { key })])),
    ...[...needs.values()].filter(isNew).map((each) => event("inbox.opened", each)),
    ...(status === run.status ? [] : [event("run.status", { status })]),
  ];
}

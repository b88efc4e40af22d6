import { causeInBrief, causesOf } from "@/server/core/check/cause";
import { plural } from "@/server/core/text/format";
import { alertTitle } from "@/server/core/work/budget-alerts";
import { cacheNoticeDetail, cacheNoticeTitle } from "@/server/core/work/cache-misses";
import type { RunEvent, RunEventData, RunEventType } from "./events";
import { expectedCostLine } from "./plan/describe-cost";

const firstLine = (text: string): string => text.trim().split("\n", 1)[0]?.slice(0, 200) ?? "";

const LINES: { [Type in RunEventType]?: (data: RunEventData[Type]) => string | null } = {
  "run.filed": ({ id, title, modelNote }) => `Run ${id}: ${title}${modelNote ? `\n${modelNote}` : ""}`,
  "run.surveyed": ({ defaultBranch, base, settings, proposed }) =>
    `Base: ${defaultBranch} at ${base.slice(0, 7)}. Gates${proposed ? ", proposed" : ""}: ${settings.gates.map(({ name }) => name).join(", ") || "none yet"}`,
  "readiness.checked": ({ verdict, text, cause }) =>
    verdict === "blocked" || verdict === "beyond-limits"
      ? `Not ready. ${firstLine(text)}${cause ? ` ${causeInBrief(cause)}` : ""}`
      : null,
  "base.checked": ({ baseline }) =>
    [...new Set(causesOf(baseline.problems).map((cause) => `base: ${causeInBrief(cause)}`))].join("\n") || null,
  "run.triaged": ({ verdict, reason }) => `Triage: ${verdict}. ${firstLine(reason)}`,
  "setup.requested": () => "The proposed settings fail on the base, so the set-up agent looks for others",
  "setup.tried": ({ refusals: [refusal] }) =>
    `Set-up agent: ${refusal ? `refused. ${firstLine(refusal)}` : "its settings work"}`,
  "setup.ended": ({ how, reason }) => `Set-up agent: ${how.replace("-", " ")}. ${firstLine(reason)}`,
  "plan.requested": ({ feedback }) => (feedback.length > 0 ? "Revising the plan" : "Planning"),
  "plan.proposed": ({ draft }) => {
    const keys = draft.issues.map(({ key }) => key).join(", ");
    return `Plan: ${keys.slice(0, 300)}`;
  },
  "plan.analysed": ({ warnings, expected }) => {
    const cost = expected ? [`Expected cost: ${expectedCostLine(expected.cost, expected.budgetUsd)}`] : [];
    return [...warnings.map((warning) => `Warning: ${warning}`), ...cost].join("\n") || null;
  },
  "plan.reviewed": ({ findings }) => `Plan review: ${plural(findings.length, "finding")}`,
  "plan.signed": ({ version, by }) => `Version ${version} signed by ${by.name}`,
  "question.asked": ({ issue, text, leftToAgent }) =>
    `${issue ?? "planner"}: asks${leftToAgent ? ", and is told to decide" : ""}. ${firstLine(text)}`,
  "issue.opened": ({ contract }) => `${contract.key}: opened. ${firstLine(contract.title)}`,
  "attempt.started": ({ issue, feedback }) => `${issue}: ${feedback.length > 0 ? "fixing" : "coding"}`,
  "attempt.submitted": ({ issue, files }) => `${issue}: submitted ${plural(files.length, "file")}`,
  "attempt.given-up": ({ issue, block }) => `${issue}: blocked. ${firstLine(block.reason)}`,
  "attempt.rebased": ({ issue, fixed }) => `${issue}: goes on with the fix of ${fixed.join(", ")}`,
  "attempt.carried": ({ issue }) => `${issue}: carried over to a fix`,
  "attempt.failed": ({ issue, failure }) => `${issue}: sent back. ${firstLine(failure.text)}`,
  "issue.accepted": ({ issue }) => `${issue}: accepted`,
  "issue.blocked": ({ issue, block }) => `${issue}: blocked. ${firstLine(block.reason)}`,
  "validation.recorded": ({ validation: { gate, purpose, status, summary }, issue, train }) =>
    purpose === "gate"
      ? `${issue ?? (train ? `train ${train}` : "base")}: ${gate} ${status}. ${firstLine(summary)}`
      : null,
  "finding.raised": ({ finding: { id, severity, raisedOn, summary } }) =>
    `${raisedOn ?? "whole"}: ${severity} ${id}. ${firstLine(summary)}`,
  "train.landed": ({ issues, commit }) =>
    issues.length > 0 ? `Merged ${issues.join(", ")} at ${commit.slice(0, 7)}` : null,
  "forge.proposed": ({ url, head }) => `Pull request: ${url} at ${head.slice(0, 7)}`,
  "forge.held": ({ reason }) => `Not merged yet. ${firstLine(reason)}`,
  "upstream.moved": () => "The default branch has moved; merging it in",
  "upstream.rewritten": ({ branch }) => `The default branch was rewritten; carrying the run's work over, as ${branch}`,
  "upstream.renamed": ({ branch }) => `The default branch is now ${branch}`,
  "host.refused": ({ host }) => `The sandbox was refused ${host}`,
  "work.delayed": ({ key, reason, until }) =>
    `${key}: waiting until ${new Date(until).toISOString()}. ${firstLine(reason)}`,
  "budget.alerted": alertTitle,
  "cache.missed": (notice) => `${cacheNoticeTitle(notice)}. ${cacheNoticeDetail(notice)}`,
};

/** What a terminal says of an event, if anything. */
export function progressLine({ type, data }: RunEvent): string | null {
  return (LINES[type] as ((data: unknown) => string | null) | undefined)?.(data) ?? null;
}

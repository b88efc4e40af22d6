import { askerOf, openQuestions } from "@/server/core/run/amendments/questions";
import { approvalsMissing } from "@/server/core/run/shipping/may-merge";
import { holdOn } from "@/server/core/run/shipping/pull-request";
import { plural } from "@/server/core/text/format";
import { markdownText } from "../evidence/markdown-text";
import { isReady, openQuestion } from "../readiness/readiness";
import { runBudgetUsd } from "../run/budgets";
import { holdsUpWork } from "../run/inbox/needs";
import { isFinished, issuesInOrder } from "../run/lookup";
import { signablePlan } from "../run/plan/advance-plan";
import { expectedCostLine } from "../run/plan/describe-cost";
import type { Run } from "../run/state";
import type { Label } from "./labels";

/** What a run's issue shows. Anyone may be able to read it, so logs and errors stay in the dashboard. */
interface Mirror {
  label: Label | null;
  text: string;
}

function quote(text: string): string {
  return text
    .split(/\n|(?<=[a-z][.?!]) /)
    .map((line) => `> ${markdownText(line)}`)
    .join("\n");
}

function beforePlan(run: Run): Mirror | null {
  const question = openQuestion(run);
  if (!question) return null;
  const said = quote(question.text);
  const reply = "Someone with write access can reply here";
  if (!isReady(run))
    return {
      label: "factory:needs-human",
      text: `${question.title}.\n\n${said}\n\n${reply} to have it checked again.`,
    };
  if (run.triage?.verdict === "ask")
    return { label: "factory:refining", text: `A question, before any work.\n\n${said}\n\n${reply} to answer.` };
  const again = "To have it judged again, edit the issue, remove the `factory` label and add it again.";
  return { label: "factory:rejected", text: `This will not be built.\n\n${said}\n\n${again}` };
}

/** A reply cannot say which question it answers, so they are put one at a time. */
function agentsQuestion(run: Run): Mirror | null {
  const [question, ...later] = openQuestions(run);
  if (!question) return null;
  const choices = question.choices.map((choice, index) => `${index + 1}. ${markdownText(choice)}`);
  const how = choices.length > 0 ? ", with a number or in words" : "";
  const more = later.length > 0 ? ` ${plural(later.length, "more question")} will follow.` : "";
  const parts = [
    `${markdownText(askerOf(question))} has a question.`,
    quote(question.text),
    choices.join("\n"),
    `Someone with write access can reply here to answer${how}.${more}`,
  ];
  return { label: "factory:needs-human", text: parts.filter(Boolean).join("\n\n") };
}

function whileBuilding(run: Run): Mirror {
  const issues = issuesInOrder(run);
  if (approvalsMissing(run) === 0)
    return { label: "factory:approved", text: `The merge is approved. ${markdownText(holdOn(run)?.reason ?? "")}` };
  const fixing = issues.some((issue) => !isFinished(issue) && issue.attempts.some(({ failure }) => failure));
  const list = issues.map(
    ({ contract, status }) => `- [${status === "merged" ? "x" : " "}] ${markdownText(contract.title)}`,
  );
  return {
    label: fixing ? "factory:needs-fix" : "factory:in-progress",
    text: [fixing ? "Fixing what a check or a review sent back.\n" : "Building.\n", ...list].join("\n"),
  };
}

function costToSign(run: Run): string[] {
  const cost = signablePlan(run)?.plan.analysis?.expected?.cost;
  return cost ? [`\nExpected cost: ${markdownText(expectedCostLine(cost, runBudgetUsd(run)))}`] : [];
}

function describeRun(run: Run): Mirror {
  const question = beforePlan(run) ?? agentsQuestion(run);
  if (run.ended?.how === "merged") return { label: "factory:approved", text: "The pull request has merged." };
  if (run.ended)
    return question?.label === "factory:rejected" ? question : { label: null, text: "The run was cancelled." };
  if (question) return question;
  const needs = Object.values(run.inbox).filter(holdsUpWork);
  if (needs.length > 0) {
    const list = needs.map(({ title }) => `- ${markdownText(title)}`);
    return { label: "factory:needs-human", text: ["Waiting for a person.\n", ...list, ...costToSign(run)].join("\n") };
  }
  if (run.signed) return whileBuilding(run);
  const planning = run.plans.length > 0 || Object.values(run.work).some(({ task }) => task.kind === "plan");
  return planning || run.triage
    ? { label: "factory:accepted", text: "Accepted, and being planned." }
    : { label: "factory:triaging", text: "Reading this issue." };
}

export function mirrorOf(run: Run): Mirror {
  const { label, text } = describeRun(run);
  const paused = run.paused && !run.ended ? "Paused. Remove the `factory:paused` label to go on.\n\n" : "";
  return { label, text: `**Millwright:** ${paused}${text}`.trim() };
}

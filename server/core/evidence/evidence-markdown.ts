import { countOf } from "@/server/core/gates/reports/test-names";
import type { Finding } from "@/server/core/run/findings/state";
import { listFirst } from "@/server/core/text/format";
import type { CriterionEvidence, Evidence, IssueEvidence } from "./evidence";
import { markdownCode as code, markdownText as text } from "./markdown-text";
import { CRITERION_PROOFS, FATES, lineRanges, placeOf, RED_PROOFS, shortCommit } from "./wording";

const MAX_TESTS = 10;

function section(title: string, lines: string[], empty?: string): string[] {
  const body = lines.join("\n") || empty;
  return body ? [`### ${title}`, body] : [];
}

function opening({ commits, defaultBranch, signed, issues, gates }: Evidence): string {
  if (!commits || !signed) return "Nothing has merged into the run's branch yet.";
  const shipped = issues.filter((issue) => issue.shipped).length;
  const passed = gates.filter(({ status }) => status === "passed").length;
  return (
    `${code(shortCommit(commits.head))} on ${code(defaultBranch ?? "")} at ${code(shortCommit(commits.base))}: ` +
    `${shipped} of ${countOf(issues.length, "issue")} merged, ${passed} of ${countOf(gates.length, "gate")} passed. ` +
    `${text(signed.by)} signed version ${signed.version} of the plan.`
  );
}

function gateTable({ gates }: Evidence): string[] {
  const rows = gates.map(
    ({ gate, status, summary }) => `| ${text(gate)} | ${status.replace("-", " ")} | ${text(summary)} |`,
  );
  return rows.length > 0 ? ["| Gate | Result | Summary |", "| --- | --- | --- |", ...rows] : [];
}

function criterionLines({ text: criterion, met, evidence, test, proof }: CriterionEvidence): string[] {
  const verdict = met === null ? "no verdict" : met ? "met" : "**not met**";
  return [
    `- ${met ? "✓" : "○"} ${text(criterion)}`,
    ...(test ? [`  - ${CRITERION_PROOFS[proof]}: ${code(test)}`] : []),
    `  - Reviewer: ${verdict}. ${text(evidence)}`.trimEnd(),
  ];
}

function issueLines({ key, title, kind, status, shipped, attempts, criteria, red, retires }: IssueEvidence): string[] {
  const heading = `#### ${code(key)} ${text(title)}`;
  if (!shipped) return [heading, "", `Not in the branch: ${status}.`, ""];
  const tests = red.tests.length > 0 ? `: ${listFirst(red.tests.map(code), MAX_TESTS)}` : "";
  const retired = retires.length > 0 ? ` Retires ${retires.map(code).join(", ")}.` : "";
  const summary = `${kind}, ${countOf(attempts, "attempt")}. ${RED_PROOFS[red.status]}${tests}.${retired}`;
  return [heading, "", summary, "", ...criteria.flatMap(criterionLines), ""];
}

function findingLines(finding: Finding): string[] {
  const { id, severity, status, summary, votes } = finding;
  const place = finding.file ? `, ${code(placeOf(finding))}` : "";
  return [
    `- **${id}** ${severity}, ${FATES[status].toLowerCase()}${place}: ${text(summary)}`,
    ...votes
      .filter(({ counts, verdict }) => counts && verdict)
      .map(
        ({ judge, verdict, evidence }) => `  - ${judge ? code(judge) : "The verifier"} ${verdict}: ${text(evidence)}`,
      ),
  ];
}

function rulingLines({ id, status, ruling }: Finding): string[] {
  if (!ruling) return [];
  const repeats = ruling.repeats ? `, as ${ruling.repeats}` : "";
  return [
    `- **${id}** ${status} by ${text(ruling.by.name)} on ${code(shortCommit(ruling.commit))}${repeats}: ${text(ruling.text)}`,
  ];
}

function figures({ coverage, newDependencies, cost }: Evidence): string[] {
  const price = cost.usd === null ? "price unknown" : `$${cost.usd.toFixed(2)}`;
  const estimated = cost.estimatedCalls > 0 ? ` (${countOf(cost.estimatedCalls, "call")} estimated)` : "";
  return [
    `- New dependencies: ${newDependencies.map(code).join(", ") || "none"}`,
    `- Coverage: ${coverage ? `${coverage.covered} of ${countOf(coverage.changed, "changed line")}` : "not measured"}`,
    ...(coverage?.uncovered ?? []).map(({ file, lines }) => `  - Not run: ${code(file)} ${lineRanges(lines)}`),
    `- Cost: ${cost.tokens.toLocaleString("en-US")} tokens, ${price}${estimated}`,
  ];
}

/** The report for a pull request. What matters most comes first, since a forge cuts long text at the end. */
export function evidenceMarkdown(evidence: Evidence): string {
  const { pointers, notChecked, issues, findings, commits } = evidence;
  const pointed = pointers.map(
    (pointer) => `- ${pointer.level === "blocking" ? "**Blocks the merge.** " : ""}${text(pointer.text)}`,
  );
  const gaps = notChecked.map((gap) => `- ${text(gap)}`);
  const blocks = [
    "## Evidence",
    opening(evidence),
    ...section("Where to look", pointed, commits ? "Nothing was waived, dropped or left open." : undefined),
    ...section("Not checked", gaps),
    ...section("Gates on the head", gateTable(evidence)),
    ...section("Waivers and dismissals", findings.flatMap(rulingLines)),
    ...section("Dependencies, coverage and cost", figures(evidence)),
    ...section("Criteria", issues.flatMap(issueLines)),
    ...section("Findings", findings.flatMap(findingLines), "None."),
  ];
  return `${blocks.map((block) => block.trimEnd()).join("\n\n")}\n`;
}

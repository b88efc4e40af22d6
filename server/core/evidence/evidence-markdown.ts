import { describeTestFiles } from "@/server/core/gates/reports/test-file-count";
import { countOf } from "@/server/core/gates/reports/test-names";
import { linksTo } from "@/server/core/report/report-parts";
import type { Amendment } from "@/server/core/run/amendments/state";
import type { Finding } from "@/server/core/run/findings/state";
import type { AgentsWord, CriterionEvidence, Evidence, IssueEvidence } from "./evidence";
import { markdownCode as code, markdownText as text } from "./markdown-text";
import {
  amendmentAct,
  amendmentFate,
  CRITERION_PROOFS,
  countRed,
  describeRed,
  describeScreenshots,
  describeSize,
  describeUnseen,
  describeVerdict,
  FATES,
  isMet,
  issueTitle,
  lineRanges,
  nothingAmiss,
  placeOf,
  READING_CRITERIA,
  REVIEWERS_ACCOUNT,
  shortCommit,
  speakerOf,
} from "./wording";

const MAX_TESTS = 10;
const MAX_FILES = 40;
const MAX_SUMMARY = 2_000;

function section(title: string, lines: string[], empty?: string): string[] {
  const body = lines.join("\n") || empty;
  return body ? [`### ${title}`, body] : [];
}

function opening({ commits, defaultBranch, signed, issues, gates }: Evidence): string {
  if (!commits || !signed) return "Nothing has merged into the run's branch yet.";
  const shipped = issues.filter((issue) => issue.shipped).length;
  const passed = gates.filter(({ status }) => status === "passed").length;
  return (
    `${code(shortCommit(commits.head))}, built on ${code(defaultBranch ?? "")} at ${code(shortCommit(commits.base))}: ` +
    `${shipped} of ${countOf(issues.length, "issue")} merged into the run's branch, ${passed} of ${countOf(gates.length, "gate")} passed. ` +
    `${text(signed.by)} signed version ${signed.version} of the plan.`
  );
}

function gateTable({ gates }: Evidence): string[] {
  const rows = gates.map(
    ({ gate, status, summary }) => `| ${text(gate)} | ${status.replace("-", " ")} | ${text(summary)} |`,
  );
  return rows.length > 0 ? ["| Gate | Result | Summary |", "| --- | --- | --- |", ...rows] : [];
}

function fileLines({ files }: Evidence): string[] {
  const lines = files.slice(0, MAX_FILES).map((file) => {
    const why = file.note ? text(file.note) : file.issues.length > 0 && `for ${file.issues.map(code).join(", ")}`;
    return `- ${code(file.path)} (${describeSize(file)})${why ? `: ${why}` : ""}`;
  });
  return files.length > MAX_FILES ? [...lines, `- and ${countOf(files.length - MAX_FILES, "more file")}`] : lines;
}

function whatChanged(evidence: Evidence): string[] {
  const { summary, files } = evidence;
  if (!summary) return [];
  const isQuoted = summary.byReviewer || files.some(({ note }) => note);
  const blocks = [text(summary.text, MAX_SUMMARY), fileLines(evidence).join("\n"), isQuoted && REVIEWERS_ACCOUNT];
  return section("What changed", [blocks.filter(Boolean).join("\n\n")]);
}

function amendmentLines(amendment: Amendment): string[] {
  const { id, by, question } = amendment;
  const fate = amendmentFate(amendment);
  return [
    `- **${id}** ${text(`${by.name} ${amendmentAct(amendment)}`)}: ${text(amendment.text, MAX_SUMMARY)}`,
    ...(question ? [`  - The question: ${text(question)}`] : []),
    ...(fate ? [`  - ${text(fate)}`] : []),
  ];
}

function wordLine(word: AgentsWord): string {
  return `- ${text(speakerOf(word))}: ${text(word.text)}`;
}

/** Links, and not images: the dashboard serves them only to those who are signed in. */
function lookLines(criterion: CriterionEvidence, dashboard: string | undefined): string[] {
  const { look } = criterion;
  const unseen = describeUnseen(criterion);
  const names = look?.screenshots.map(({ name, path }) => (dashboard ? linksTo(dashboard)(name, path) : text(name)));
  const where = dashboard ? "" : " (on the run's merge page)";
  return [
    ...(unseen ? [`  - **${unseen}**`] : []),
    ...(look && names?.length ? [`  - ${describeScreenshots(look)}: ${names.join("; ")}${where}`] : []),
  ];
}

function criterionLines(criterion: CriterionEvidence, dashboard: string | undefined): string[] {
  const { request, met, exception, evidence, test, proof } = criterion;
  const verdict = text(describeVerdict(criterion).replace(/^./, (letter) => letter.toLowerCase()));
  return [
    `- ${isMet(criterion) ? "✓" : "○"} ${request ? `**${request}** ` : ""}${text(criterion.text)}`,
    ...(test ? [`  - ${CRITERION_PROOFS[proof]}: ${code(test)}`] : []),
    `  - Reviewer: ${met === false ? `**${verdict}**` : verdict}. ${text(evidence)}`.trimEnd(),
    ...(exception ? [`  - The exception: ${text(exception)}`] : []),
    ...lookLines(criterion, dashboard),
  ];
}

function issueLines(issue: IssueEvidence, dashboard: string | undefined): string[] {
  const { key, kind, status, shipped, attempts, criteria, retires } = issue;
  const heading = `#### ${code(key)} ${text(issueTitle(issue))}`;
  if (!shipped) return [heading, "", `Not in the branch: ${status}.`, ""];
  const retired = retires.length > 0 ? ` Retires ${retires.map(code).join(", ")}.` : "";
  return [
    heading,
    "",
    `${kind}, ${countOf(attempts, "attempt")}.${retired}`,
    "",
    ...criteria.flatMap((criterion) => criterionLines(criterion, dashboard)),
    "",
  ];
}

function redLines({ red }: Evidence): string[] {
  if (!red) return [];
  const line = (status: typeof red.status, tests: string[]): string => {
    const names = tests.slice(0, MAX_TESTS).map(code).join(", ");
    return `- ${describeRed(status, tests)}${names && `: ${countRed(tests)}, such as ${names}`}`;
  };
  return [line(red.status, red.tests), ...(red.unloaded?.length ? [line("weak", red.unloaded)] : [])];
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

/** A superseded finding is only named, since its words are about code that is gone or are said again in another. */
function allFindings(findings: Finding[]): string[] {
  const superseded = findings.filter(({ status }) => status === "superseded");
  const why = "superseded. The code was replaced or dropped, or a later finding says the same.";
  return [
    ...findings.filter((finding) => !superseded.includes(finding)).flatMap(findingLines),
    ...(superseded.length > 0 ? [`- ${superseded.map(({ id }) => `**${id}**`).join(", ")}: ${why}`] : []),
  ];
}

function rulingLines({ id, status, ruling }: Finding): string[] {
  if (!ruling) return [];
  const repeats = ruling.repeats ? `, as ${ruling.repeats}` : "";
  return [
    `- **${id}** ${status} by ${text(ruling.by.name)} on ${code(shortCommit(ruling.commit))}${repeats}: ${text(ruling.text)}`,
  ];
}

function figures({ red, coverage, newDependencies, cost }: Evidence): string[] {
  const price = cost.usd === null ? "price unknown" : `$${cost.usd.toFixed(2)}`;
  const estimated = cost.estimatedCalls > 0 ? ` (${countOf(cost.estimatedCalls, "call")} estimated)` : "";
  return [
    `- New dependencies: ${red ? newDependencies.map(code).join(", ") || "none" : "not checked yet"}`,
    `- Coverage: ${coverage ? `${coverage.covered} of ${countOf(coverage.changed, "changed line")}` : "unknown"}`,
    ...(coverage?.uncovered ?? []).map(({ file, lines }) => `  - Not run: ${code(file)} ${lineRanges(lines)}`),
    `- Cost: ${cost.tokens.toLocaleString("en-US")} tokens, ${price}${estimated}`,
  ];
}

/** The report for a pull request. What matters most comes first, since a forge cuts long text at the end. */
export function evidenceMarkdown(evidence: Evidence, dashboard?: string): string {
  const { pointers, notChecked, issues, findings, commits } = evidence;
  const pointed = pointers.map(
    (pointer) => `- ${pointer.level === "blocking" ? "**Blocks the merge.** " : ""}${text(pointer.text)}`,
  );
  const gaps = notChecked.map((gap) => `- ${text(gap)}`);
  const blocks = [
    "## Evidence",
    ...whatChanged(evidence),
    opening(evidence),
    ...section("Where to look", pointed, commits ? nothingAmiss(evidence) : undefined),
    ...section("Amendments", evidence.amendments.flatMap(amendmentLines)),
    ...section("Assumptions, in the agents' own words", evidence.assumptions.map(wordLine)),
    ...section("Not checked", gaps),
    ...section("What coders say that they could not check", evidence.codersUnchecked.map(wordLine)),
    ...section("Gates on the head", gateTable(evidence)),
    ...(evidence.testFiles ? [text(describeTestFiles(evidence.testFiles, 0))] : []),
    ...section("Tests of the branch", redLines(evidence)),
    ...section("Waivers and dismissals", findings.flatMap(rulingLines)),
    ...section("Dependencies, coverage and cost", figures(evidence)),
    ...section(
      "Criteria",
      issues.length > 0 ? [READING_CRITERIA, "", ...issues.flatMap((issue) => issueLines(issue, dashboard))] : [],
    ),
    ...section("Findings", allFindings(findings), "None."),
  ];
  return `${blocks.map((block) => block.trimEnd()).join("\n\n")}\n`;
}

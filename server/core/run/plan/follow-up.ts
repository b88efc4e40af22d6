import { listFirst, shorten } from "@/server/core/text/format";
import type { Amendment } from "../amendments/state";
import type { Issue } from "../issues/state";
import { hasMergedWork, headOf, issuesInOrder, mergedFiles } from "../lookup";
import type { Run } from "../state";

const HEADING = "\n\n---\n\n## Background: the run that this brief follows\n\n";
const NOTICE =
  "Millwright added this section from its records. It tells what was done earlier, and none of it is work to do. The job is only what is written above it.";

/** The brief as its author wrote it. */
export function withoutBackground(brief: string): string {
  return brief.split(HEADING, 1)[0] ?? brief;
}

function oneLine(text: string, max: number): string {
  return shorten(text.replace(/\s+/g, " ").trim(), max);
}

/** As many items as fit in `room` characters, and a count of the rest. */
function section(title: string, items: string[], room: number): string {
  let used = 0;
  const shown = items.filter((item) => {
    used += item.length + 3;
    return used <= room;
  });
  const rest = shown.length < items.length ? [`and ${items.length - shown.length} more`] : [];
  return items.length > 0 ? `${title}:\n${[...shown, ...rest].map((item) => `- ${item}`).join("\n")}` : "";
}

function describeIssue(issue: Issue): string {
  const { contract, dropped } = issue;
  const why = dropped ? `dropped by ${oneLine(dropped.by.name, 60)}: ${oneLine(dropped.text, 150)}` : "dropped";
  const shipped = dropped ? `Shipped, but later work on it was ${why}` : "Shipped.";
  return `${contract.key}, "${oneLine(contract.title, 100)}". ${hasMergedWork(issue) ? shipped : `Did not ship; ${why}`}`;
}

/** A coder's question is left out, since reviewers get the brief and must not hear from a coder. */
function describeAmendment({ kind, issue, question, text, by }: Amendment): string {
  const about = issue ? `, on ${issue}` : question ? `, to "${oneLine(question, 150)}"` : "";
  return `${oneLine(by.name, 60)} (${kind === "plan" ? "message to the planner" : kind}${about}): ${oneLine(text, 300)}`;
}

/** The brief, with some 6,000 characters at most on what the merged run did. */
export function withBackground(brief: string, run: Run): string {
  const issues = issuesInOrder(run).filter(({ upstream, settledUpstream }) => !upstream && !settledUpstream);
  const files =
    run.integration?.branch?.files.map(({ path }) => path) ?? [...new Set(issues.flatMap(mergedFiles))].sort();
  const amendments = run.amendments.filter(({ dropped }) => !dropped).map(describeAmendment);
  const waived = Object.values(run.findings).flatMap(({ status, severity, summary, ruling }) =>
    status === "waived" && ruling && !ruling.repeats
      ? `${severity}: ${oneLine(summary, 150)} Reason: ${oneLine(ruling.text, 100)}`
      : [],
  );
  const parts = [
    NOTICE,
    `The run ${run.id}, "${run.title}", was merged into ${run.survey?.defaultBranch} with its branch at commit ${headOf(run)}.`,
    `Its brief began:\n> ${oneLine(withoutBackground(run.brief), 1_000)}`,
    section("Its issues", issues.map(describeIssue), 1_400),
    files.length > 0 && `Files that it changed: ${oneLine(listFirst(files, 25), 800)}`,
    section("What people said after its brief, the latest first", amendments.reverse(), 1_300),
    section("Findings that were waived", waived, 700),
  ];
  return brief + HEADING + parts.filter(Boolean).join("\n\n");
}

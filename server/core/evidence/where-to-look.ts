import { countOf } from "@/server/core/gates/reports/test-names";
import { holdsUpMerge } from "@/server/core/run/findings/decide-findings";
import type { Evidence, IssueEvidence, Pointer } from "./evidence";
import { placeOf } from "./wording";

type EvidenceFacts = Omit<Evidence, "pointers">;

function aboutIssue({ key, status, shipped, criteria, red, retires }: IssueEvidence): (string | false)[] {
  if (!shipped) return [status === "dropped" && `${key} was dropped, so the branch lacks that part of the brief.`];
  const unmet = criteria.filter(({ met }) => met === false).length;
  return [
    unmet > 0 && `The reviewer found ${unmet} of the criteria of ${key} unmet.`,
    red.status === "missing" && `No test of ${key} fails without its change.`,
    retires.length > 0 && `${key} may remove or break ${countOf(retires.length, "existing test")}.`,
  ];
}

function blocking({ commits, gates, findings }: EvidenceFacts): string[] {
  const ungreen = commits ? gates.filter(({ status }) => status !== "passed" && status !== "skipped") : [];
  return [
    ...ungreen.map(({ gate, summary }) => `The gate "${gate}" has not passed on the head. ${summary}`),
    ...findings
      .filter(holdsUpMerge)
      .map(({ id, severity, summary }) => `${id} (${severity}) is not settled: ${summary}`),
  ];
}

/** What departs from "every criterion met, every gate green, nothing let through". */
export function whereToLook(facts: EvidenceFacts): Pointer[] {
  const { findings, issues, gates, quarantined, protectedFiles, newDependencies, coverage } = facts;
  const flaky = [...new Set(gates.flatMap(({ flakyTests }) => flakyTests))];
  const uncovered = coverage ? coverage.changed - coverage.covered : 0;
  const looks = [
    ...protectedFiles.map((path) => `The protected file ${path} changed.`),
    ...findings.map((finding) => {
      const { id, severity, status, ruling, summary } = finding;
      const place = finding.file ? ` in ${placeOf(finding)}` : "";
      return (
        ruling !== null && !ruling.repeats && `${ruling.by.name} ${status} ${id} (${severity})${place}: ${summary}`
      );
    }),
    ...issues.flatMap(aboutIssue),
    newDependencies.length > 0 && `New dependencies: ${newDependencies.join(", ")}.`,
    ...quarantined.map(({ name, by, text }) => `${by.name} quarantined the test "${name}": ${text}`),
    flaky.length > 0 && `Passed only at the second try: ${flaky.join(", ")}.`,
    uncovered > 0 && `No test runs ${countOf(uncovered, "changed line")}.`,
  ];
  return [
    ...blocking(facts).map((text) => ({ level: "blocking" as const, text })),
    ...looks.filter((text) => text !== false).map((text) => ({ level: "look" as const, text })),
  ];
}

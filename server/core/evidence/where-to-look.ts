import { countOf } from "@/server/core/gates/reports/test-names";
import { holdsUpMerge } from "@/server/core/run/findings/decide-findings";
import type { Evidence, IssueEvidence, Pointer } from "./evidence";
import { describeDrop, describeSuperseded, placeOf } from "./wording";

type EvidenceFacts = Omit<Evidence, "pointers" | "notChecked">;

function aboutIssue(issue: IssueEvidence): (string | false)[] {
  const { key, shipped, criteria, retires } = issue;
  const unmet = criteria.filter(({ met }) => met === false).length;
  const excepted = criteria.filter(({ exception }) => exception !== null).length;
  const superseded = describeSuperseded(criteria);
  const metAsAmended = criteria.filter(({ supersededBy, met }) => supersededBy && met).length;
  const unseen = criteria.filter(({ look }) => look?.how === "not-looked" || look?.how === "cannot-see").length;
  return [
    describeDrop(issue) ?? false,
    unmet > 0 && `The reviewer found ${unmet} of the criteria of ${key} unmet.`,
    excepted > 0 && `The reviewer found an exception to ${excepted} of the criteria of ${key}.`,
    unseen > 0 && `The reviewer judged ${unseen} of the criteria of ${key}, about what people see, without looking.`,
    superseded !== null && `In ${key}, the reviewer found ${superseded}, and ${metAsAmended} of those met as amended.`,
    shipped && retires.length > 0 && `${key} may remove or break ${countOf(retires.length, "existing test")}.`,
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
  const { findings, issues, gates, quarantined, protectedFiles, newDependencies, coverage, red, amendments, files } =
    facts;
  const unseen = files.filter(({ isSeen }) => !isSeen).length;
  const flaky = [...new Set(gates.flatMap(({ flakyTests }) => flakyTests))];
  const uncovered = coverage ? coverage.changed - coverage.covered : 0;
  const looks = [
    ...facts.changedSettings.map((part) => `This run's settings change or leave out the project's ${part}.`),
    ...protectedFiles.map((path) => `The protected file ${path} changed.`),
    ...findings.map((finding) => {
      const { id, severity, status, ruling, summary } = finding;
      const place = finding.file ? ` in ${placeOf(finding)}` : "";
      return (
        ruling !== null && !ruling.repeats && `${ruling.by.name} ${status} ${id} (${severity})${place}: ${summary}`
      );
    }),
    ...findings.map(
      ({ id, severity, file, summary, hasLapsed = false }) =>
        hasLapsed &&
        `${id} (${severity}) was raised on an earlier version of ${file}. A reviewer has since neither reported it again nor said that it is mended: ${summary}`,
    ),
    ...issues.flatMap(aboutIssue),
    ...amendments.map(
      ({ id, kind, by, text, dropped }) =>
        kind === "request" && dropped !== null && `The branch lacks ${id}, which ${by.name} asked for: ${text}`,
    ),
    red?.status === "missing" && "No test of the branch fails on the target branch's code.",
    unseen > 0 && `No reviewer was shown all of the change to ${countOf(unseen, "file")}.`,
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

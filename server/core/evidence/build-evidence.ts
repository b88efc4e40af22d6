import { protectedMatcher } from "@/server/core/claims/claims";
import { listOf } from "@/server/core/gates/judging/judge-run";
import { countOf } from "@/server/core/gates/reports/test-names";
import type { Proof, Validation } from "@/server/core/gates/validation";
import { isUnsettled } from "@/server/core/run/findings/decide-findings";
import { whyNotMerge } from "@/server/core/run/shipping/may-merge";
import { lacksLastReview } from "@/server/core/run/train/merge-train";
import { SETTINGS_FILE } from "@/server/core/settings/repo-settings";
import { costOf } from "@/server/core/work/meter-state";
import { issuesInOrder, mergedAttempts, mergedFiles } from "../run/lookup";
import type { Run } from "../run/state";
import type { Evidence, GateEvidence, IssueEvidence } from "./evidence";
import { issueEvidence, proofsOf } from "./issue-evidence";
import { whereToLook } from "./where-to-look";

function gatesOn(run: Run, head: string | undefined, validations: readonly Validation[]): GateEvidence[] {
  const onHead = validations
    .filter(({ commit, purpose }) => commit === head && purpose === "gate")
    .sort((a, b) => b.number - a.number);
  const names = new Set(run.signed?.settings.gates.map(({ name }) => name));
  if (onHead.some(({ gate }) => gate === SETTINGS_FILE)) names.add(SETTINGS_FILE);
  const notRun = {
    status: "not-run" as const,
    summary: "It has not run on this commit.",
    flakyTests: [],
    number: null,
  };
  return [...names].map((gate) => {
    const { status, summary, flakyTests, number } = onHead.find((each) => each.gate === gate) ?? notRun;
    return { gate, status, summary, flakyTests, validation: number };
  });
}

function protectedFilesOf(run: Run): string[] {
  const changed = issuesInOrder(run).flatMap(mergedFiles);
  return [...new Set(changed)].filter(protectedMatcher(run.signed?.settings.protected ?? [])).sort();
}

function sumCoverage(proofs: Proof[]): Proof["coverage"] {
  const measured = proofs.flatMap(({ coverage }) => coverage ?? []);
  if (measured.length === 0) return null;
  return {
    covered: measured.reduce((sum, { covered }) => sum + covered, 0),
    changed: measured.reduce((sum, { changed }) => sum + changed, 0),
    uncovered: measured.flatMap(({ uncovered }) => uncovered),
  };
}

/** Each sentence once, with the issues that it holds for. */
function gapsOfIssues(run: Run, issues: IssueEvidence[]): string[] {
  const keysByGap = new Map<string, Set<string>>();
  const add = (gap: string, key: string): unknown => keysByGap.set(gap, (keysByGap.get(gap) ?? new Set()).add(key));
  for (const issue of issuesInOrder(run)) {
    for (const { checks } of mergedAttempts(issue)) {
      const gaps = checks?.proof.notChecked ?? ["The change was gated only together with others."];
      for (const gap of gaps) add(gap, issue.contract.key);
    }
  }
  const shipped = issues.filter((issue) => issue.shipped);
  for (const { key, criteria, red } of shipped) {
    if (criteria.some(({ met }) => met === null)) add("The reviewer gave no verdict on some criteria.", key);
    if (red.status === "weak")
      add("The new tests only failed to load on the base, so no assertion was seen to fail.", key);
  }
  return [...keysByGap].map(([gap, keys]) => (keys.size === shipped.length ? gap : `${[...keys].join(", ")}: ${gap}`));
}

function gapsOfRun(run: Run, gates: GateEvidence[]): string[] {
  if (!run.signed) return [];
  const { alreadyRed, dropped, ignoredSteps = {}, regenerated = [] } = run.signed.baseline;
  const red = Object.values(alreadyRed).flat();
  return [
    gates.length === 0 && "The plan has no gate, so no code was run.",
    ...gates.map(({ gate, status, summary }) => status === "skipped" && `Gate "${gate}" was skipped. ${summary}`),
    ...dropped.map(({ gate, reason }) => `The proposed gate "${gate}" was left out. ${reason}`),
    ...Object.entries(ignoredSteps).map(
      ([gate, steps]) =>
        `In gate "${gate}", ${listOf(steps)} failed on the base and may still fail: the command ignores that.`,
    ),
    regenerated.length > 0 &&
      `\`prepare\` rewrites ${listOf(regenerated)} on every checkout, so the gates did not check what is committed there.`,
    red.length > 0 &&
      `${countOf(red.length, "test")} failed on the base already, and may still fail: ${red.slice(0, 20).join(", ")}${red.length > 20 ? "…" : "."}`,
    lacksLastReview(run) && "The change as a whole has not been reviewed against the brief.",
  ].filter((gap) => gap !== false);
}

/** `validations` must hold those of the integration head; any others are ignored. */
export function buildEvidence({ run, validations }: { run: Run; validations: readonly Validation[] }): Evidence {
  const { integration, signed, meter } = run;
  const commits = integration?.train ? { base: integration.base, head: integration.head } : null;
  const gates = gatesOn(run, commits?.head, validations);
  const issues = issuesInOrder(run).map(issueEvidence);
  const proofs = issuesInOrder(run).flatMap(proofsOf);
  const facts = {
    title: run.title,
    branch: run.branch,
    defaultBranch: run.survey?.defaultBranch ?? null,
    commits,
    signed: signed && { by: signed.by.name, version: signed.version },
    obstacle: whyNotMerge(run),
    gates,
    issues,
    findings: Object.values(run.findings).sort(
      (a, b) => Number(isUnsettled(b)) - Number(isUnsettled(a)) || a.severity.localeCompare(b.severity),
    ),
    quarantined: Object.entries(run.quarantined).map(([name, remark]) => ({ name, ...remark })),
    protectedFiles: protectedFilesOf(run),
    newDependencies: [...new Set(proofs.flatMap(({ newDependencies }) => newDependencies))],
    coverage: sumCoverage(proofs),
    cost: { tokens: meter.total.tokens, usd: costOf(meter.total), estimatedCalls: meter.estimatedCalls },
    notChecked: [...new Set([...gapsOfRun(run, gates), ...gapsOfIssues(run, issues)])],
  };
  return { ...facts, pointers: whereToLook(facts) };
}

import { protectedMatcher } from "@/server/core/claims/claims";
import type { TestResult, Validation } from "@/server/core/gates/validation";
import { differ } from "@/server/core/run/differ";
import { isUnsettled } from "@/server/core/run/findings/decide-findings";
import { fixedOnlyInUnmerged } from "@/server/core/run/findings/follow-code";
import type { Finding } from "@/server/core/run/findings/state";
import { projectSettings } from "@/server/core/run/plan/plan-settings";
import { whyNotMerge } from "@/server/core/run/shipping/may-merge";
import { setupLines } from "@/server/core/settings/describe-settings";
import { SETTINGS_FILE } from "@/server/core/settings/repo-settings";
import { describePart, gateNamed, SETUP_KEYS } from "@/server/core/settings/settings-change";
import { costOf } from "@/server/core/work/meter-state";
import { attemptOf, hasMergedWork, issueAt, issuesInOrder, mergedFiles } from "../run/lookup";
import type { Run } from "../run/state";
import { assumptionsOf, codersUnchecked } from "./agents-words";
import type { Evidence, GateEvidence } from "./evidence";
import { type HeadFacts, headFacts } from "./head-facts";
import { issueEvidence, type KeptReview, reviewsOf } from "./issue-evidence";
import { notCheckedIn } from "./not-checked";
import { filesOf, summaryOf } from "./what-changed";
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
  const changed = run.integration?.branch?.files.map(({ path }) => path) ?? issuesInOrder(run).flatMap(mergedFiles);
  return [...new Set(changed)].filter(protectedMatcher(run.signed?.settings.protected ?? [])).sort();
}

/** Against the repository's file too, since an earlier run's plan may have left the project without one of its gates. */
function changedSettingsOf(run: Run): string[] {
  const { signed, survey } = run;
  if (!signed || !survey?.inFile) return [];
  const [own, settings, inFile] = [projectSettings(run), signed.settings, survey.inFile];
  const gates = [...own.gates, ...(inFile.gates ?? [])].filter((gate) =>
    differ(gate, gateNamed(settings, gate.name) ?? {}),
  );
  const keys = SETUP_KEYS.filter((key) =>
    [own, inFile].some((was) => setupLines(was, key).some((line) => !setupLines(settings, key).includes(line))),
  );
  return [
    ...new Set([
      ...keys.map((key) => describePart(key).replace(/^the /, "")),
      ...gates.map(({ name }) => `gate "${name}"`),
    ]),
  ];
}

/** A fix counts once it has merged, and a line's number holds while its file is unchanged. */
function findingsOnHead(run: Run, head: HeadFacts, reviews: KeptReview[]): Finding[] {
  const awaited = issuesInOrder(run).flatMap((issue) => fixedOnlyInUnmerged(run, issue));
  const hasMoved = ({ file, commit, raisedOn }: Finding): boolean => {
    const isUnmerged = raisedOn !== null && !attemptOf(run, { key: raisedOn, commit })?.merged;
    if (!file || commit === run.integration?.head || (isUnmerged && !hasMergedWork(issueAt(run, raisedOn))))
      return false;
    return head.changedSince(reviews.find((review) => review.commit === commit)?.files ?? [], [file]).length > 0;
  };
  return Object.values(run.findings)
    .map((finding) => ({
      ...finding,
      status: awaited.includes(finding) ? ("sent-back" as const) : finding.status,
      line: finding.line && hasMoved(finding) ? undefined : finding.line,
    }))
    .sort((a, b) => Number(isUnsettled(b)) - Number(isUnsettled(a)) || a.severity.localeCompare(b.severity));
}

interface EvidenceSources {
  run: Run;
  /** They must hold those of the integration head. Any others are ignored. */
  validations: readonly Validation[];
  /** The results of the head's tests, from every gate. */
  tests: readonly TestResult[];
}

/** The evidence is of the head against the target branch. The history of attempts only says who spoke of it. */
export function buildEvidence({ run, validations, tests }: EvidenceSources): Evidence {
  const { integration, signed, meter } = run;
  const head = headFacts(run, tests, validations);
  const { proof } = head;
  const reviews = reviewsOf(run);
  const commits = integration?.train ? { base: integration.base, head: integration.head } : null;
  const facts = {
    title: run.title,
    branch: run.branch,
    defaultBranch: run.survey?.defaultBranch ?? null,
    commits,
    signed: signed && { by: signed.by.name, version: signed.version },
    obstacle: whyNotMerge(run),
    summary: summaryOf(run, head, reviews),
    files: filesOf(run, head, reviews),
    amendments: run.amendments,
    assumptions: assumptionsOf(run),
    codersUnchecked: codersUnchecked(run),
    gates: gatesOn(run, commits?.head, validations),
    issues: issuesInOrder(run).map((issue) => issueEvidence(run, head, reviews, issue)),
    findings: findingsOnHead(run, head, reviews),
    quarantined: Object.entries(run.quarantined).map(([name, remark]) => ({ name, ...remark })),
    changedSettings: changedSettingsOf(run),
    protectedFiles: protectedFilesOf(run),
    red: proof?.red ?? null,
    newDependencies: proof?.newDependencies ?? [],
    coverage: proof?.coverage ?? null,
    testFiles: integration?.branch?.testFiles,
    cost: { tokens: meter.total.tokens, usd: costOf(meter.total), estimatedCalls: meter.estimatedCalls },
  };
  return { ...facts, pointers: whereToLook(facts), notChecked: notCheckedIn(run, { proof, tests }, facts) };
}

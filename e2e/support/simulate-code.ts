import type { FileChange } from "@/server/core/changes/file-change";
import type { TestResult } from "@/server/core/gates/validation";
import { isRework, openAmendments } from "@/server/core/run/amendments/lookup";
import { isUnconfined } from "@/server/core/run/amendments/place-work";
import { event, type RunEvent } from "@/server/core/run/events";
import { anchorDefects } from "@/server/core/run/findings/anchors";
import { raiseFindings } from "@/server/core/run/findings/decide-findings";
import { findingsForAttempt, lastReviewFinished, settledByReview } from "@/server/core/run/findings/settle-findings";
import type { Finding } from "@/server/core/run/findings/state";
import { attemptBaseFor, stoppedIssues } from "@/server/core/run/issues/dependencies";
import type { AttemptBase, IssueCommit } from "@/server/core/run/issues/state";
import {
  attemptOf,
  findingsToMend,
  isFinished,
  issueAt,
  issuesInOrder,
  lastAttempt,
  must,
} from "@/server/core/run/lookup";
import { criteriaForAttempt, criteriaForWhole, filesOf, verdictsOn } from "@/server/core/run/reviews/criteria";
import type { Criterion, ReviewRecord } from "@/server/core/run/reviews/state";
import { isReviewedAsWhole } from "@/server/core/run/reviews/whole";
import type { Task } from "@/server/core/run/task";
import { SimulatedWorkers } from "./simulate-workers";

const fileOf = (line: string): string => line.split(" ")[0] as string;
const wordOf = (line: string): string => line.split(" ")[1] as string;

/**
 * Workers that write and judge code. A commit is a set of lines, each a file and one word: an export (`sym7`), a test
 * (`test7`), a defect (`bug7`), or the mark of an issue's work or of an amendment. Reviewers tell the truth.
 */
export class SimulatedCoders extends SimulatedWorkers {
  /** Every line that some reviewer was shown. */
  readonly shown = new Set<string>();
  private words = 0;

  linesAt(commit: string): string[] {
    return [...must(this.simulation.contents.get(commit), "commit")].filter((line) => line.includes(" "));
  }

  wordsAt(commit: string, kind = "", files?: string[]): string[] {
    const lines = this.linesAt(commit).filter((line) => files?.includes(fileOf(line)) ?? true);
    return lines.map(wordOf).filter((word) => word.startsWith(kind));
  }

  textsAt(commit: string): Map<string, string> {
    const files = [...new Set(this.linesAt(commit).map(fileOf))];
    return new Map(files.map((file) => [file, `\n${this.wordsAt(commit, "", [file]).sort().join("\n\n")}\n`]));
  }

  testsAt(commit: string): TestResult[] {
    return this.wordsAt(commit, "test").map((name) => ({ name, status: "passed" }));
  }

  changes(from: string, to: string): FileChange[] {
    const [before, after] = [this.textsAt(from), this.textsAt(to)];
    return [...new Set([...before.keys(), ...after.keys()])].sort().flatMap((path) => {
      const status = !before.has(path) ? "added" : after.has(path) ? "modified" : "deleted";
      const blob = after.get(path) ?? null;
      return before.get(path) === after.get(path) ? [] : { path, status, blob, added: 1, removed: 0 };
    });
  }

  private apply(onto: string, changes: { base: string; commit: string }[]): string {
    const lines = new Set(this.simulation.contents.get(onto));
    for (const { base, commit } of changes) {
      const [before, after] = [this.linesAt(base), this.linesAt(commit)];
      for (const line of before) if (!after.includes(line)) lines.delete(line);
      for (const line of after) if (!before.includes(line)) lines.add(line);
    }
    return this.commit(lines);
  }

  protected override compose({ onto, builtOn }: Pick<AttemptBase, "onto" | "builtOn">): string {
    const { run } = this.simulation;
    const submissionOf = (each: IssueCommit) => attemptOf(run, each)?.submission ?? issueAt(run, each.key).candidate;
    return this.apply(
      onto,
      builtOn.map((each) => must(submissionOf(each), "submission")),
    );
  }

  protected override startOf(key: string, base: string): string {
    const { kept } = issueAt(this.simulation.run, key);
    return this.apply(base, kept ? [kept] : []);
  }

  private write(key: string): RunEvent[] {
    const { simulation } = this;
    const { run } = simulation;
    const issue = issueAt(run, key);
    const attempt = lastAttempt(issue);
    const { base } = must(attempt.prepared, "base");
    const lines = new Set(simulation.contents.get(this.startOf(key, base)));
    const anywhere = isUnconfined(run, issue) ? [...this.textsAt(base).keys()] : [];
    const files = [...issue.contract.claims, ...anywhere.filter(() => simulation.chance(0.5))];
    const mended = findingsToMend(run, issue, "sent-back").map(({ summary }) => summary);
    for (const line of lines) {
      const isChanged = isRework(run, issue, attempt) && files.includes(fileOf(line)) && / (sym|test|bug)/.test(line);
      if (mended.includes(wordOf(line)) || (isChanged && simulation.chance(0.6))) lines.delete(line);
    }
    for (const file of files.filter(() => !simulation.chance(0.3)))
      for (const kind of ["sym", "test", ...(simulation.chance(0.4) ? ["bug"] : [])])
        lines.add(`${file} ${kind}${++this.words}`);
    for (const mark of [`work-${key}`, ...openAmendments(run, key).map(({ id }) => id)])
      lines.add(`${key}.log ${mark}`);
    const commit = this.commit(lines);
    const paths = this.changes(base, commit).map(({ path }) => path);
    return [event("attempt.submitted", { issue: key, commit, files: paths, summary: "" })];
  }

  private review(
    change: { issue: string | null; base: string; commit: string; isWhole: boolean },
    { criteria, earlier }: { criteria: Criterion[]; earlier: Finding[] },
  ): { record: ReviewRecord; raised: RunEvent[] } {
    const { simulation } = this;
    const { run } = simulation;
    const { issue, base, commit, isWhole } = change;
    const [texts, own, branch] = [this.textsAt(commit), this.changes(base, commit), this.changes("base", commit)];
    const unseen = own.map(({ path }) => path).filter(() => simulation.chance(0.15));
    const isNew = (line: string): boolean => !this.linesAt(base).includes(line);
    const read = this.linesAt(commit).filter((line) => (isWhole || isNew(line)) && !unseen.includes(fileOf(line)));
    for (const line of read) this.shown.add(line);

    const reported = this.linesAt(commit).flatMap((each) => {
      const [file, summary] = [fileOf(each), wordOf(each)];
      const known = earlier.findLast((finding) => finding.summary === summary);
      if (!summary.startsWith("bug") || known || !issue || !isNew(each)) return [];
      const line = must(texts.get(file), "file").split("\n").indexOf(summary) + 1;
      return { severity: simulation.chance(0.4) ? ("S2" as const) : ("S3" as const), summary, file, line };
    });
    const defects = anchorDefects({ run, raisedOn: issue, defects: reported, texts });
    const raised = raiseFindings(run, { source: "review", raisedOn: issue, commit, defects });
    const mended = earlier.filter(({ summary }) => !this.wordsAt(commit).includes(summary)).map(({ id }) => id);
    const given = criteria.map(({ issue: key }, index) => {
      const files = filesOf(issueAt(run, key));
      const test = simulation.chance(0.2) ? "test0" : simulation.pick(this.wordsAt(commit, "test", files));
      const supersededBy = simulation.chance(0.1) ? run.amendments.at(-1)?.id : null;
      return {
        criterion: index + 1,
        met: true,
        exception: index > 0 ? this.wordsAt(commit, "sym", files).join(" ") : null,
        evidence: this.wordsAt(commit, "sym", files).join(" "),
        test,
        supersededBy,
      };
    });
    const notes = branch.map(({ path }) => ({ path, text: this.wordsAt(commit, "sym", [path]).join(" ") }));
    const record = {
      verdicts: verdictsOn(criteria, given).filter(() => !simulation.chance(0.2)),
      files: branch.map(({ path, blob }) => ({ path, blob })),
      unseen,
      whole: isWhole ? { summary: `It has ${this.wordsAt(commit, "sym").join(" ")}.`, notes, unseen } : undefined,
      settled: settledByReview({ earlier, mended, reported, raised: [], texts }),
    };
    return { record, raised };
  }

  private test(): RunEvent[] {
    const { run } = this.simulation;
    const { composed, members } = must(run.train, "train");
    const { commit } = must(composed, "commit");
    const isLast = issuesInOrder(run).every(
      (each) => isFinished(each) || members.some(({ key }) => key === each.contract.key),
    );
    const names = this.wordsAt(commit, "test");
    const red = { status: "proven" as const, tests: names.slice(0, 1), unloaded: names.slice(1) };
    const proof = isLast ? { red, coverage: null, newDependencies: [], notChecked: [] } : null;
    return [
      event("train.tested", { red: this.gates(), tests: {}, branch: { files: this.changes("base", commit), proof } }),
    ];
  }

  override perform(task: Task, key: string): RunEvent[] {
    const { run } = this.simulation;
    if (task.kind === "train" && run.train?.composed) return this.test();
    if (task.kind === "last-review") {
      const { commit } = must(run.lastReview, "review");
      const known = { criteria: criteriaForWhole(run), earlier: Object.values(run.findings) };
      return [lastReviewFinished(run, this.review({ issue: null, base: "base", commit, isWhole: true }, known).record)];
    }
    if (task.kind === "verify")
      return [event("finding.voted", { ...task, id: task.finding, verdict: "confirmed", evidence: "" })];
    if (!("attempt" in task)) return super.perform(task, key);
    const issue = issueAt(run, task.issue);
    const { prepared, submission } = lastAttempt(issue);
    if (task.kind === "code")
      return prepared && !this.simulation.chance(0.25) ? this.write(task.issue) : this.stall(task.issue);
    const { base, commit } = must(submission, "submission");
    if (task.kind === "check") return super.perform(task, key).slice(0, 1);
    if (task.kind === "carry") {
      const attemptBase = must(attemptBaseFor(run, issue, stoppedIssues(run)), "base");
      const onto = this.compose(attemptBase);
      return [
        event("attempt.carried", {
          issue: task.issue,
          attemptBase,
          base: onto,
          commit: this.apply(onto, [{ base, commit }]),
        }),
      ];
    }
    const { record, raised } = this.review(
      { issue: task.issue, base, commit, isWhole: isReviewedAsWhole(run, issue) },
      { criteria: criteriaForAttempt(run, issue), earlier: findingsForAttempt(run, issue) },
    );
    return [event("attempt.reviewed", { issue: task.issue, review: record }), ...raised];
  }
}

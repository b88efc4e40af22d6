import type { Readiness } from "@/server/core/readiness/readiness";
import { askQuestion } from "@/server/core/run/amendments/questions";
import { event, type RunEvent } from "@/server/core/run/events";
import { raiseFindings } from "@/server/core/run/findings/decide-findings";
import type { Severity } from "@/server/core/run/findings/defect";
import { findingsAtLastReview } from "@/server/core/run/findings/follow-code";
import type { Finding } from "@/server/core/run/findings/state";
import { attemptBaseFor, stoppedIssues } from "@/server/core/run/issues/dependencies";
import { conflicted } from "@/server/core/run/issues/judge-issues";
import { takeInFixes } from "@/server/core/run/issues/pass-on-fixes";
import type { AttemptBase } from "@/server/core/run/issues/state";
import { issueAt, lastAttempt, must, planAt } from "@/server/core/run/lookup";
import { type PlanDraft, planDraftSchema } from "@/server/core/run/plan/contract";
import { schedulePlan } from "@/server/core/run/plan/schedule-plan";
import type { Task } from "@/server/core/run/task";
import { trainConflicted } from "@/server/core/run/train/merge-train";
import { repoSettingsSchema } from "@/server/core/settings/repo-settings";
import type { Simulation } from "./simulate-run";

const PROOF = { red: { status: "proven" as const, tests: [] }, coverage: null, newDependencies: [], notChecked: [] };

/** Workers that report at random. A commit is just the set of changes that it holds. */
export class SimulatedWorkers {
  constructor(protected readonly simulation: Simulation) {}

  protected commit(...parts: (string | Set<string>)[]): string {
    const id = `c${this.simulation.contents.size}`;
    this.simulation.contents.set(id, new Set(parts.flatMap((part) => (typeof part === "string" ? [part] : [...part]))));
    return id;
  }

  /** `onto` with these issues' own changes, each named by the commit that it was submitted as. */
  protected compose({ onto, builtOn }: Pick<AttemptBase, "onto" | "builtOn">): string {
    return this.commit(must(this.simulation.contents.get(onto), "commit"), ...builtOn.map(({ commit }) => commit));
  }

  protected gates(): { gate: string; failure: string; tests: string[] }[] {
    return this.simulation.chance(0.4)
      ? [{ gate: "test", failure: `failure ${this.simulation.pick(["a", "b"])}`, tests: [] }]
      : [];
  }

  private findings(source: Finding["source"], raisedOn: string | null, commit: string, weight: number): RunEvent[] {
    if (!this.simulation.chance(weight)) return [];
    const severity = this.simulation.pick<Severity>(["S1", "S2", "S2", "S2", "S3", "S4"]) as Severity;
    const file = this.simulation.pick([undefined, ...this.simulation.world.issues.flatMap(({ claims }) => claims)]);
    const judges = this.simulation.chance(0.3) ? [{ model: "m", promoted: this.simulation.chance(1) }] : [];
    const defects = [{ severity, file, summary: `defect ${this.simulation.log.length}`, anchor: null, repeats: null }];
    return raiseFindings(this.simulation.run, { source, raisedOn, commit, defects, judges });
  }

  /** What a coder finds in its workspace. */
  protected startOf(_key: string, base: string): string {
    return base;
  }

  /** All that a coder's work can come to short of a submission. */
  protected stall(key: string): RunEvent[] {
    const { run } = this.simulation;
    const { prepared, attemptBase } = lastAttempt(issueAt(this.simulation.run, key));
    const culprit = !prepared && this.simulation.chance(0.1) ? this.simulation.pick(attemptBase.builtOn) : undefined;
    if (culprit)
      return [
        event("attempt.withdrawn", { issue: key }),
        ...conflicted(this.simulation.run, { ...culprit, files: ["x"] }),
      ];
    const base = prepared?.base ?? this.compose(attemptBase);
    if (!prepared) return [event("attempt.prepared", { issue: key, base, start: base, conflicts: [] })];
    const fixes = takeInFixes(run, key);
    if (fixes.length > 0) return fixes;
    const [question, leftToAgent] = ["Which?", this.simulation.chance(0.3)];
    if (this.simulation.chance(0.5)) return askQuestion(run, { issue: key, question, leftToAgent });
    return [
      event("attempt.given-up", {
        issue: key,
        commit: this.startOf(key, base),
        block: { limit: "gave-up", reason: "No." },
      }),
    ];
  }

  private code(key: string): RunEvent[] {
    const { prepared } = lastAttempt(issueAt(this.simulation.run, key));
    if (!prepared || this.simulation.chance(0.2)) return this.stall(key);
    const commit = this.commit(must(this.simulation.contents.get(prepared.base), "base"));
    return [
      event("attempt.submitted", { issue: key, commit, files: [key], summary: "" }),
      ...this.findings("contract", key, commit, 0.2),
    ];
  }

  private train(): RunEvent[] {
    const { run } = this.simulation;
    const { composed, onto, members, upstream } = must(run.train, "train");
    if (composed) {
      const red = this.gates();
      if (red.length === 0) this.simulation.green.add(composed.commit);
      return [event("train.tested", { red, tests: {} })];
    }
    const culprit = upstream
      ? this.simulation.chance(0.5) && upstream
      : this.simulation.chance(0.1) && this.simulation.pick(members)?.key;
    if (culprit) return trainConflicted(run, { key: culprit, files: ["x"] });
    const joining = upstream ?? members.map(({ key }) => issueAt(run, key).upstream).find(Boolean);
    const joined = joining ? this.commit(this.simulation.target.join(run, onto, joining)) : onto;
    return [
      event("train.composed", {
        commit: this.compose({ onto: joined, builtOn: members }),
        relocked: this.simulation.chance(0.2),
      }),
    ];
  }

  /** A later version leaves out the last issue, or changes a contract that has not merged, or the gates. */
  private draft(): PlanDraft {
    const { run, world } = this.simulation;
    const issues = world.issues.map((issue) => {
      const signed = run.issues[issue.key];
      if (signed && (signed.status === "merged" || !this.simulation.chance(0.5))) return signed.contract;
      return { ...issue, title: "t", objective: `o${run.plans.length}`, criteria: ["c"] };
    });
    if (run.signed && issues.length > 1 && this.simulation.chance(0.5)) issues.pop();
    const gates = [{ name: "test", run: this.simulation.chance(0.5) ? "other" : "test" }];
    return planDraftSchema.parse({ summary: "s", issues, gates });
  }

  private plan(task: Task): RunEvent[] {
    switch (task.kind) {
      case "survey": {
        const settings = repoSettingsSchema.parse({
          gates: this.simulation.chance(0.5) ? [] : [{ name: "test", run: "test" }],
          limits: { parallel: this.simulation.world.parallel },
        });
        const governance = this.simulation.chance(0.3) ? ["MISSION.md"] : [];
        const survey = { defaultBranch: "main", base: "base", settings, proposed: false, hasCode: true, governance };
        const blocked: Readiness = { verdict: "blocked", text: "It waits.", output: "", waitsFor: [] };
        return [
          event("run.surveyed", { ...survey, declaresRunUsd: false }),
          ...(this.simulation.chance(0.2) ? [event("readiness.checked", blocked)] : []),
        ];
      }
      case "triage":
        return [event("run.triaged", { verdict: this.simulation.chance(0.7) ? "ask" : "accept", reason: "Why?" })];
      case "baseline": {
        const baseline = { alreadyRed: {}, dropped: [], problems: [], tests: {} };
        return [event("base.checked", { version: task.version, baseline })];
      }
      case "plan":
        if (this.simulation.chance(0.2))
          return askQuestion(this.simulation.run, { issue: null, question: "Which?", leftToAgent: false });
        return [event("plan.proposed", { draft: this.draft() })];
      case "analyse": {
        const schedule = schedulePlan({ issues: planAt(this.simulation.run, task.version).draft.issues, files: [] });
        return [event("plan.analysed", { version: task.version, schedule, warnings: [] })];
      }
      case "plan-review":
        return [event("plan.reviewed", { version: task.version, findings: [] })];
      default:
        throw new Error(`The simulation does not know ${task.kind}.`);
    }
  }

  perform(task: Task, key: string): RunEvent[] {
    const { run, target } = this.simulation;
    const looks = task.kind === "publish" || task.kind === "merge" || (task.kind === "train" && run.train?.upstream);
    const changes = looks ? target.look(run) : [];
    if (changes.length > 0) return changes;
    const moved = (commit: string): RunEvent[] =>
      target.holds(commit, target.tip) ? [] : [event("upstream.moved", { commit: target.tip })];
    if (["review", "last-review"].includes(task.kind) && this.simulation.chance(0.05)) {
      return [event("work.stuck", { key, reason: "Prose.", issue: "issue" in task ? task.issue : null })];
    }
    switch (task.kind) {
      case "code":
        return this.code(task.issue);
      case "check": {
        const red = this.gates();
        const inherited =
          red.length > 0 &&
          lastAttempt(issueAt(run, task.issue)).submission?.builtOn.length !== 0 &&
          this.simulation.chance(0.5);
        const { commit } = must(lastAttempt(issueAt(run, task.issue)).submission, "submission");
        return [
          event("attempt.checked", { issue: task.issue, checks: { red, inherited, tests: {}, proof: PROOF } }),
          ...this.findings("checks", task.issue, commit, 0.2),
        ];
      }
      case "carry": {
        const attemptBase = must(attemptBaseFor(run, issueAt(run, task.issue), stoppedIssues(run)), "base");
        return [
          event("attempt.carried", {
            issue: task.issue,
            attemptBase,
            base: this.compose(attemptBase),
            commit: this.compose(attemptBase),
          }),
        ];
      }
      case "review": {
        const { commit } = must(lastAttempt(issueAt(run, task.issue)).submission, "submission");
        return [
          event("attempt.reviewed", { issue: task.issue, review: { verdicts: [] } }),
          ...this.findings("review", task.issue, commit, 0.5),
        ];
      }
      case "last-review":
        return [
          event("last-review.finished", { findings: findingsAtLastReview(run) }),
          ...this.findings("last-review", null, must(run.lastReview, "review").commit, 0.4),
        ];
      case "verify":
        return [
          event("finding.voted", {
            id: task.finding,
            judge: task.judge,
            verdict: this.simulation.chance(0.4) ? "refuted" : "confirmed",
            evidence: "",
          }),
        ];
      case "train":
        return this.train();
      case "publish":
        return [event("branch.published", { commit: task.commit }), ...moved(task.commit)];
      case "measure":
        return [event("branch.measured", { commit: task.commit, lines: 1, files: [], selfReviewed: false })];
      case "merge":
        return [moved(task.commit)[0] ?? event("run.merged", { commit: task.commit })];
      default:
        return this.plan(task);
    }
  }
}

import { isMillwrightError } from "@/server/core/errors";
import type { Readiness } from "@/server/core/readiness/readiness";
import { cancelRun, pauseRun, resumeRun, retryWork } from "@/server/core/run/acts";
import { event, type RunEvent } from "@/server/core/run/events";
import { evolve, newRun } from "@/server/core/run/evolve";
import { dismissFinding, revokeWaiver, sendFindingBack, waiveFindings } from "@/server/core/run/findings/acts";
import { raiseFindings } from "@/server/core/run/findings/decide-findings";
import type { Severity } from "@/server/core/run/findings/defect";
import { findingsAtLastReview } from "@/server/core/run/findings/follow-code";
import type { Finding } from "@/server/core/run/findings/state";
import { dropIssue, pauseIssue, rerunGates, sendBack } from "@/server/core/run/issues/acts";
import { attemptBaseFor, stoppedIssues } from "@/server/core/run/issues/dependencies";
import { conflicted } from "@/server/core/run/issues/judge-issues";
import type { AttemptBase } from "@/server/core/run/issues/state";
import { issueAt, lastAttempt, must, planAt } from "@/server/core/run/lookup";
import { answerQuestion, discardPlan, revisePlan, signPlan } from "@/server/core/run/plan/acts";
import { type PlanDraft, planDraftSchema } from "@/server/core/run/plan/contract";
import { schedulePlan } from "@/server/core/run/plan/schedule-plan";
import { reconcile } from "@/server/core/run/reconcile";
import { approveMerge, changePolicy } from "@/server/core/run/shipping/acts";
import type { Need, Run } from "@/server/core/run/state";
import type { Task } from "@/server/core/run/task";
import { trainConflicted } from "@/server/core/run/train/merge-train";
import { projectSettingsSchema } from "@/server/core/settings/project-settings";
import { repoSettingsSchema } from "@/server/core/settings/repo-settings";
import { SimulatedTarget } from "./simulate-target";

const by = { id: "pat", name: "Pat" };
const PROOF = { red: { status: "proven" as const, tests: [] }, coverage: null, newDependencies: [], notChecked: [] };

function unlessRefused(act: () => RunEvent[]): RunEvent[] {
  try {
    return act();
  } catch (error) {
    if (isMillwrightError(error)) return [];
    throw error;
  }
}

interface World {
  issues: { key: string; dependsOn: string[]; claims: string[] }[];
  parallel: number;
  waitForAccepted: boolean;
  /** From 0 to 1: how often things go wrong. */
  trouble: number;
  random(): number;
}

/** The state machine with workers and people who act at random. A commit is just the set of changes that it holds. */
export class Simulation {
  run: Run;
  readonly log: (RunEvent & { at: number })[] = [];
  readonly contents = new Map<string, Set<string>>();
  readonly target = new SimulatedTarget(this.contents);
  readonly green = new Set<string>();

  constructor(
    readonly world: World,
    readonly observe: (before: Run, happened: RunEvent) => void,
  ) {
    const policy = projectSettingsSchema.parse({ waitForAccepted: world.waitForAccepted });
    const filed = {
      id: "r",
      projectId: "p",
      title: "t",
      brief: "b",
      branch: "millwright/t",
      policy,
      autoSign: true,
      by,
    };
    this.run = newRun(structuredClone(filed), 0);
    this.apply([event("run.filed", filed)]);
  }

  apply(events: RunEvent[], finished: string | null = null): void {
    const at = this.log.length;
    const decided = events.map((each) => ({ ...each, at }));
    const next = reconcile(evolve(this.run, decided), at, finished);
    for (const each of [...decided, ...next.events.map((follows) => ({ ...follows, at }))]) {
      this.observe(this.run, each);
      this.run = evolve(this.run, [each]);
      this.log.push(each);
    }
  }

  /** One piece of open work reports or, with none, a person answers something. False once the run has ended. */
  step(): boolean {
    const { run } = this;
    const open = Object.entries(run.work);
    if (run.ended) return false;
    if (this.chance(0.04))
      this.target.change(
        must(this.pick(["push", "push", "push", "amend", "rewind", "rename", "delete"] as const), "act"),
      );
    if (run.paused || run.halt) this.apply(resumeRun(run, { by }));
    // A forge is read, or work is checked out, whatever else is going on.
    else if (run.integration && this.chance(0.05)) this.apply(this.target.look(run));
    else if (run.signed && this.chance(0.02)) this.apply(unlessRefused(() => this.changeTheJob()));
    else if (open.length === 0) this.apply(this.answer(must(this.pick(Object.values(run.inbox)), "need, and no work")));
    else if (this.chance(0.05) && run.status !== "merging") this.apply(this.interfere());
    else {
      const [key, { task }] = must(this.pick(open), "work");
      this.apply(this.perform(task, key), key);
    }
    return true;
  }

  private chance(weight: number): boolean {
    // Trouble dies down, as a run that meets nothing else need not end.
    return this.world.random() < weight * this.world.trouble && this.log.length < 3_000;
  }

  private pick<T>(from: T[]): T | undefined {
    return from[Math.floor(this.world.random() * from.length)];
  }

  private commit(...parts: (string | Set<string>)[]): string {
    const id = `c${this.contents.size}`;
    this.contents.set(id, new Set(parts.flatMap((part) => (typeof part === "string" ? [part] : [...part]))));
    return id;
  }

  /** `onto` with these issues' own changes, each named by the commit that it was submitted as. */
  private compose({ onto, builtOn }: Pick<AttemptBase, "onto" | "builtOn">): string {
    return this.commit(must(this.contents.get(onto), "commit"), ...builtOn.map(({ commit }) => commit));
  }

  private gates(): { gate: string; failure: string; tests: string[] }[] {
    return this.chance(0.4) ? [{ gate: "test", failure: `failure ${this.pick(["a", "b"])}`, tests: [] }] : [];
  }

  private findings(source: Finding["source"], raisedOn: string | null, commit: string, weight: number): RunEvent[] {
    if (!this.chance(weight)) return [];
    const severity = this.pick<Severity>(["S1", "S2", "S2", "S2", "S3", "S4"]) as Severity;
    const file = this.pick([undefined, ...this.world.issues.flatMap(({ claims }) => claims)]);
    const judges = this.chance(0.3) ? [{ model: "m", promoted: this.chance(1) }] : [];
    const defects = [{ severity, file, summary: `defect ${this.log.length}`, anchor: null, repeats: null }];
    return raiseFindings(this.run, { source, raisedOn, commit, defects, judges });
  }

  private code(key: string): RunEvent[] {
    const { prepared, attemptBase } = lastAttempt(issueAt(this.run, key));
    const culprit = !prepared && this.chance(0.1) ? this.pick(attemptBase.builtOn) : undefined;
    if (culprit)
      return [event("attempt.withdrawn", { issue: key }), ...conflicted(this.run, { ...culprit, files: ["x"] })];
    const base = prepared?.base ?? this.compose(attemptBase);
    if (!prepared) return [event("attempt.prepared", { issue: key, base, start: base, conflicts: [] })];
    const commit = this.commit(must(this.contents.get(base), "base"));
    if (this.chance(0.1))
      return [event("attempt.given-up", { issue: key, commit, block: { limit: "gave-up", reason: "No." } })];
    return [
      event("attempt.submitted", { issue: key, commit, files: [key], summary: "" }),
      ...this.findings("contract", key, commit, 0.2),
    ];
  }

  private train(): RunEvent[] {
    const { run } = this;
    const { composed, onto, members, upstream } = must(run.train, "train");
    if (composed) {
      const red = this.gates();
      if (red.length === 0) this.green.add(composed.commit);
      return [event("train.tested", { red, tests: {} })];
    }
    const culprit = upstream ? this.chance(0.5) && upstream : this.chance(0.1) && this.pick(members)?.key;
    if (culprit) return trainConflicted(run, { key: culprit, files: ["x"] });
    const joining = upstream ?? members.map(({ key }) => issueAt(run, key).upstream).find(Boolean);
    const joined = joining ? this.commit(this.target.join(run, onto, joining)) : onto;
    return [
      event("train.composed", { commit: this.compose({ onto: joined, builtOn: members }), relocked: this.chance(0.2) }),
    ];
  }

  /** A later version leaves out the last issue, or changes a contract that has not merged, or the gates. */
  private draft(): PlanDraft {
    const { run, world } = this;
    const issues = world.issues.map((issue) => {
      const signed = run.issues[issue.key];
      if (signed && (signed.status === "merged" || !this.chance(0.5))) return signed.contract;
      return { ...issue, title: "t", objective: `o${run.plans.length}`, criteria: ["c"] };
    });
    if (run.signed && issues.length > 1 && this.chance(0.5)) issues.pop();
    const gates = [{ name: "test", run: this.chance(0.5) ? "other" : "test" }];
    return planDraftSchema.parse({ summary: "s", issues, gates });
  }

  private plan(task: Task): RunEvent[] {
    switch (task.kind) {
      case "survey": {
        const settings = repoSettingsSchema.parse({
          gates: this.chance(0.5) ? [] : [{ name: "test", run: "test" }],
          limits: { parallel: this.world.parallel },
        });
        const governance = this.chance(0.3) ? ["MISSION.md"] : [];
        const survey = { defaultBranch: "main", base: "base", settings, proposed: false, hasCode: true, governance };
        const blocked: Readiness = { verdict: "blocked", text: "It waits.", output: "", waitsFor: [] };
        return [
          event("run.surveyed", { ...survey, declaresRunUsd: false }),
          ...(this.chance(0.2) ? [event("readiness.checked", blocked)] : []),
        ];
      }
      case "triage":
        return [event("run.triaged", { verdict: this.chance(0.7) ? "ask" : "accept", reason: "Why?" })];
      case "baseline": {
        const baseline = { alreadyRed: {}, dropped: [], problems: [], tests: {} };
        return [event("base.checked", { version: task.version, baseline })];
      }
      case "plan":
        return [event("plan.proposed", { draft: this.draft() })];
      case "analyse": {
        const schedule = schedulePlan({ issues: planAt(this.run, task.version).draft.issues, files: [] });
        return [event("plan.analysed", { version: task.version, schedule, warnings: [] })];
      }
      case "plan-review":
        return [event("plan.reviewed", { version: task.version, findings: [] })];
      default:
        throw new Error(`The simulation does not know ${task.kind}.`);
    }
  }

  private perform(task: Task, key: string): RunEvent[] {
    const { run } = this;
    const { target } = this;
    const looks = task.kind === "publish" || task.kind === "merge" || (task.kind === "train" && run.train?.upstream);
    const changes = looks ? target.look(run) : [];
    if (changes.length > 0) return changes;
    const moved = (commit: string): RunEvent[] =>
      target.holds(commit, target.tip) ? [] : [event("upstream.moved", { commit: target.tip })];
    if (["review", "last-review"].includes(task.kind) && this.chance(0.05)) {
      return [event("work.stuck", { key, reason: "Prose.", issue: "issue" in task ? task.issue : null })];
    }
    switch (task.kind) {
      case "code":
        return this.code(task.issue);
      case "check": {
        const red = this.gates();
        const inherited =
          red.length > 0 && lastAttempt(issueAt(run, task.issue)).submission?.builtOn.length !== 0 && this.chance(0.5);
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
          event("attempt.reviewed", { issue: task.issue, criteria: [] }),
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
            verdict: this.chance(0.4) ? "refuted" : "confirmed",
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

  private interfere(): RunEvent[] {
    const { run } = this;
    const issue = this.pick(Object.values(run.issues).filter(({ status }) => status !== "dropped"));
    const key = issue?.contract.key;
    if (!key || this.chance(0.3)) return pauseRun(run, { by });
    if (issue.status === "merged" || this.chance(0.5)) return sendBack(run, { issue: key, text: "Again.", by });
    return this.chance(0.3)
      ? dropIssue(run, { issue: key, reason: "No.", by })
      : pauseIssue(run, { issue: key, paused: true, by });
  }

  private changeTheJob(): RunEvent[] {
    const { run } = this;
    const waived = Object.values(run.findings).find(({ status }) => status === "waived");
    if (waived) return revokeWaiver(run, { id: waived.id, by });
    if (this.chance(0.4)) return revisePlan(run, { message: "Otherwise.", by });
    if (this.chance(0.5)) return rerunGates(run, { issue: this.pick([null, ...run.order]) ?? null, gates: [], by });
    const level = this.pick(["by-hand", "lights-out"]);
    const policy = projectSettingsSchema.parse({ ...run.policy, autonomy: { level, setBy: by } });
    return changePolicy(run, { policy, by });
  }

  private answer({ kind, issue, subject }: Need): RunEvent[] {
    const { run } = this;
    const [key, id] = [issue as string, subject as string];
    const s1 = Object.values(run.findings).find(
      (each) => each.severity === "S1" && each.status === "open" && each.issue === key,
    );
    const anyIssue = this.pick(run.order.filter((each) => issueAt(run, each).status !== "dropped"));
    switch (kind) {
      case "question":
        return answerQuestion(run, { answer: "So.", overrule: this.chance(0.5), by });
      case "sign": {
        const signed = unlessRefused(() => signPlan(run, { version: Number(id), by }));
        return signed.length > 0 ? signed : discardPlan(run, { by });
      }
      case "blocked":
        if (s1 && this.chance(0.5)) return dismissFinding(run, { id: s1.id, reason: "False alarm.", by });
        return this.chance(0.5)
          ? dropIssue(run, { issue: key, reason: "No.", by })
          : sendBack(run, { issue: key, text: "Try this.", by });
      case "paused":
        return pauseIssue(run, { issue: key, paused: false, by });
      case "finding":
        return anyIssue && this.chance(1)
          ? sendFindingBack(run, { id, issue: anyIssue, by })
          : dismissFinding(run, { id, reason: "No.", by });
      case "waivers": {
        const ids = Object.values(run.findings).flatMap((each) =>
          each.severity === "S3" && each.status === "open" ? [each.id] : [],
        );
        return anyIssue && this.chance(0.5)
          ? sendFindingBack(run, { id: ids[0] as string, issue: anyIssue, by })
          : waiveFindings(run, { ids, reason: "Fine.", by });
      }
      case "stuck":
        return retryWork(run, { key: id, by });
      case "merge":
        return approveMerge(run, { commit: id, by });
      default:
        return cancelRun(run, { by });
    }
  }
}

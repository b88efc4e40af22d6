import { isMillwrightError } from "@/server/core/errors";
import { cancelRun, pauseRun, retryWork } from "@/server/core/run/acts";
import { answerQuestion } from "@/server/core/run/amendments/answer";
import { requestChanges } from "@/server/core/run/amendments/request-changes";
import type { RunEvent } from "@/server/core/run/events";
import { dismissFinding, revokeWaiver, sendFindingBack, waiveFindings } from "@/server/core/run/findings/acts";
import { dropIssue, messageCoder, pauseIssue, rerunGates, sendBack } from "@/server/core/run/issues/acts";
import { headOf, issueAt } from "@/server/core/run/lookup";
import { discardPlan, revisePlan, signPlan } from "@/server/core/run/plan/acts";
import { approveMerge, changePolicy } from "@/server/core/run/shipping/acts";
import type { Need } from "@/server/core/run/state";
import { projectSettingsSchema } from "@/server/core/settings/project-settings";
import type { Simulation } from "./simulate-run";

export const by = { id: "pat", name: "Pat" };

export function unlessRefused(act: () => RunEvent[]): RunEvent[] {
  try {
    return act();
  } catch (error) {
    if (isMillwrightError(error)) return [];
    throw error;
  }
}

/** People who answer, interfere and change their minds at random. */
export class SimulatedPeople {
  constructor(private readonly simulation: Simulation) {}

  interfere(): RunEvent[] {
    const { run } = this.simulation;
    const issue = this.simulation.pick(Object.values(run.issues).filter(({ status }) => status !== "dropped"));
    const key = issue?.contract.key;
    if (!key || this.simulation.chance(0.3)) return pauseRun(run, { by });
    if (issue.status === "coding" && this.simulation.chance(0.4))
      return unlessRefused(() => messageCoder(run, { issue: key, text: "Also this.", by }));
    if (issue.status === "merged" || this.simulation.chance(0.5))
      return sendBack(run, { issue: key, text: "Again.", by });
    return this.simulation.chance(0.3)
      ? dropIssue(run, { issue: key, reason: "No.", by })
      : pauseIssue(run, { issue: key, paused: true, by });
  }

  private requestChanges(): RunEvent[] {
    const { run, world } = this.simulation;
    const file = this.simulation.pick([null, ...world.issues.flatMap(({ claims }) => claims)]);
    return requestChanges(run, { commit: headOf(run), comments: [{ text: "Change this.", file }], by });
  }

  changeTheJob(): RunEvent[] {
    const { run } = this.simulation;
    const waived = Object.values(run.findings).find(({ status }) => status === "waived");
    if (waived) return revokeWaiver(run, { id: waived.id, by });
    if (this.simulation.chance(0.3)) return this.requestChanges();
    if (this.simulation.chance(0.4)) return revisePlan(run, { message: "Otherwise.", by });
    if (this.simulation.chance(0.5))
      return rerunGates(run, { issue: this.simulation.pick([null, ...run.order]) ?? null, gates: [], by });
    const level = this.simulation.pick(["by-hand", "lights-out"]);
    const policy = projectSettingsSchema.parse({ ...run.policy, autonomy: { level, setBy: by } });
    return changePolicy(run, { policy, by });
  }

  answer({ kind, issue, subject }: Need): RunEvent[] {
    const { run } = this.simulation;
    const [key, id] = [issue as string, subject as string];
    const s1 = Object.values(run.findings).find(
      (each) => each.severity === "S1" && each.status === "open" && each.issue === key,
    );
    const anyIssue = this.simulation.pick(run.order.filter((each) => issueAt(run, each).status !== "dropped"));
    switch (kind) {
      case "question":
        return answerQuestion(run, { answer: "So.", question: subject, overrule: this.simulation.chance(0.5), by });
      case "sign": {
        const signed = unlessRefused(() => signPlan(run, { version: Number(id), by }));
        return signed.length > 0 ? signed : discardPlan(run, { by });
      }
      case "blocked":
        if (s1 && this.simulation.chance(0.5)) return dismissFinding(run, { id: s1.id, reason: "False alarm.", by });
        return this.simulation.chance(0.5)
          ? dropIssue(run, { issue: key, reason: "No.", by })
          : sendBack(run, { issue: key, text: "Try this.", by });
      case "paused":
        return pauseIssue(run, { issue: key, paused: false, by });
      case "finding":
        return anyIssue && this.simulation.chance(0.8)
          ? unlessRefused(() => sendFindingBack(run, { id, issue: this.simulation.pick([anyIssue, null]), by }))
          : dismissFinding(run, { id, reason: "No.", by });
      case "waivers": {
        const ids = Object.values(run.findings).flatMap((each) =>
          each.severity === "S3" && each.status === "open" ? [each.id] : [],
        );
        return anyIssue && this.simulation.chance(0.5)
          ? unlessRefused(() => sendFindingBack(run, { id: ids[0] as string, issue: anyIssue, by }))
          : waiveFindings(run, { ids, reason: "Fine.", by });
      }
      case "stuck":
        return retryWork(run, { key: id, by });
      case "merge":
        return this.simulation.chance(0.5) ? this.requestChanges() : approveMerge(run, { commit: id, by });
      default:
        return cancelRun(run, { by });
    }
  }
}

import { createHash } from "node:crypto";
import type { Run } from "../state";
import type { Task } from "../task";
import type { MergeHold } from "./forge-state";
import { mayMerge, whyNotMerge } from "./may-merge";

export function stampOf(shown: unknown): string {
  return createHash("sha256").update(JSON.stringify(shown)).digest("hex").slice(0, 16);
}

/** Changes whenever the pull request's body or status should. */
export function evidenceStamp(run: Run): string {
  const findings = Object.values(run.findings).map(({ status }) => status);
  const amendments = run.amendments.map(({ carriedOut, dropped }) => [carriedOut, dropped?.at]);
  return stampOf([run.integration?.head, run.integration?.train, whyNotMerge(run), findings, ...amendments]);
}

/** The forge's reason for not yet merging a head that is approved. */
export function holdOn(run: Run): MergeHold | null {
  const { hold } = run.forge;
  return hold && run.policy.forge && hold.commit === run.integration?.head && mayMerge(run) ? hold : null;
}

/** The commit that was put in a merge queue, if it may no longer merge. */
export function wronglyQueued(run: Run): string | null {
  const { hold } = run.forge;
  return hold?.queued && !run.ended && !holdOn(run) ? hold.commit : null;
}

/**
 * What takes a pushed head to the default branch. The pull request opens once the factory is `idle`, so that nobody is
 * asked to read half a run, and is kept up to date from then on. A held merge is tried again whenever the forge is read.
 */
export function shippingTasks(run: Run, idle: boolean): Task[] {
  const { integration, forge, policy } = run;
  if (!integration || integration.published !== integration.head) return [];
  const commit = integration.head;
  if (policy.autonomy.level === "lights-out" && run.size?.commit !== commit) return [{ kind: "measure", commit }];
  if (policy.forge && (idle || forge.pull || !whyNotMerge(run)) && forge.pull?.stamp !== evidenceStamp(run)) {
    return [{ kind: "propose", number: forge.proposals + 1 }];
  }
  return mayMerge(run) && !holdOn(run) ? [{ kind: "merge", commit }] : [];
}

import { MillwrightError } from "@/server/core/errors";
import { forgeText } from "@/server/core/forge/neutralise";
import { MAX_BODY } from "./comments";
import type { Dialect } from "./dialect";
import { refusedWith, unless } from "./forge-errors";
import {
  type Check,
  type CommitStatus,
  type MergeOutcome,
  type PullRequest,
  pullShape,
  statusShape,
  tipShape,
} from "./shapes";

/** `closes` is the issue that the merge closes. */
type PullRequestDraft = { branch: string; base: string; title: string; body: string; closes?: number };
type StatusUpdate = { commit: string; state: "pending" | "success" | "failure"; description: string; url?: string };
export type MergeRequest = { number: number; commit: string; baseCommit: string; queued?: boolean };

const CONTEXT = "millwright";
const MAX_TITLE = 250;
const MAX_DESCRIPTION = 140;

function checkOfStatus({ context, state, description, target_url }: CommitStatus): Check {
  const failed = state === "failure" || state === "error";
  return {
    name: context,
    state: failed ? "failed" : state === "pending" ? "pending" : "passed",
    url: target_url,
    log: failed ? description : null,
  };
}

function settled({ state, head }: PullRequest, commit: string): MergeOutcome | null {
  if (state === "merged") return { outcome: "merged", head };
  if (state === "closed") return { outcome: "closed" };
  return head === commit ? null : { outcome: "head-moved", commit: head };
}

/** A repository's pull requests, and the checks on their commits. */
export class PullRequests {
  constructor(private readonly dialect: Dialect) {}

  read(number: number): Promise<PullRequest> {
    return this.dialect.client.read(pullShape, "GET ~/pulls/{number}", { number });
  }

  /** The forge's own checks, without Millwright's status. */
  async readChecks(commit: string): Promise<Check[]> {
    const statuses = (await this.readStatuses(commit)).filter(({ context }) => context !== CONTEXT);
    return this.dialect.readChecks(commit, statuses.map(checkOfStatus));
  }

  /** Opens the branch's pull request, or updates its body. One that is closed or merged is returned as it is. */
  async ensure({ branch, base, title, body: text, closes }: PullRequestDraft): Promise<PullRequest> {
    const { client, findPull } = this.dialect;
    // "Closes" comes first, where a code block that the text leaves open cannot swallow it.
    const body = `${closes ? `Closes #${closes}\n\n` : ""}${forgeText(text, MAX_BODY)}`.trim();
    let pull = await findPull({ branch, base });
    if (!pull) {
      const fields = { head: branch, base, title: forgeText(title.replace(/\s+/g, " ").trim(), MAX_TITLE), body };
      const made = await client.read(pullShape, "POST ~/pulls", fields).catch(refusedWith(404, 409, 422));
      if (typeof made !== "string") return made;
      pull = await findPull({ branch, base });
      if (!pull) throw await this.explainRefusal([branch, base], made);
    }
    if (pull.state === "open" && pull.body !== body)
      await client.send("PATCH ~/pulls/{number}", { number: pull.number, body });
    return pull;
  }

  async setStatus({ commit, state, description: text, url }: StatusUpdate): Promise<void> {
    const { client } = this.dialect;
    const description = forgeText(text.trim(), MAX_DESCRIPTION);
    const now = (await this.readStatuses(commit)).find(({ context }) => context === CONTEXT);
    if (now?.state === state && now.description === description && now.target_url === (url ?? "")) return;
    await client.send("POST ~/statuses/{commit}", { commit, state, description, context: CONTEXT, target_url: url });
  }

  /** Takes the pull request out of the merge queue, if it is in one. */
  async dequeue(number: number): Promise<void> {
    const { queue } = this.dialect;
    if (!queue) return;
    const pull = await this.read(number);
    if (await queue.has(pull)) await queue.remove(pull);
  }

  /**
   * Merges `commit` and no other, while the base branch is still at `baseCommit`, which it was tested with.
   * Once it has been `queued`, this only says what the merge queue has done with it.
   */
  async merge({ number, commit, baseCommit, queued }: MergeRequest): Promise<MergeOutcome> {
    const { queue, merge } = this.dialect;
    const pull = await this.read(number);
    const already = settled(pull, commit);
    if (already) return already;
    if (queued && queue) {
      if (await queue.has(pull)) return { outcome: "queued" };
      // Merging is one way to leave the queue.
      return settled(await this.read(number), commit) ?? { outcome: "unqueued" };
    }

    const checks = await this.readChecks(commit);
    const red = checks.filter(({ state }) => state === "failed");
    if (red.length > 0) return { outcome: "red", checks: red };
    const named = (wanted: Check["state"]): string[] =>
      checks.filter(({ state }) => state === wanted).map(({ name }) => name);
    const [stalled, pending] = [named("stalled"), named("pending")];
    if (stalled.length > 0)
      return { outcome: "waiting", reason: `Allow these checks, or start them again: ${stalled.join(", ")}.` };
    if (pending.length > 0)
      return { outcome: "waiting", reason: `These checks have not finished: ${pending.join(", ")}.`, onChecks: true };

    const tip = await this.readTip(pull.base);
    const refusal = tip === baseCommit ? await merge(pull) : ({ outcome: "base-moved", commit: tip } as const);
    // Whatever the answer was, the pull request says what happened.
    return settled(await this.read(number), commit) ?? refusal ?? { outcome: "queued" };
  }

  private readTip(branch: string): Promise<string> {
    return this.dialect.client.read(tipShape, "GET ~/branches/{branch}", { branch });
  }

  private readStatuses(commit: string): Promise<CommitStatus[]> {
    return this.dialect.client.list(statusShape, "GET ~/commits/{commit}/status", { commit }, "statuses");
  }

  private async explainRefusal(branches: string[], said: string): Promise<MillwrightError> {
    for (const branch of branches) {
      if (await unless([404], this.readTip(branch))) continue;
      return new MillwrightError(
        "not-found",
        `The branch ${branch} is not on the forge. Restore it, then resume the run.`,
      );
    }
    return new MillwrightError(
      "conflict",
      `The forge would not open a pull request (${said}). Check that it allows them.`,
    );
  }
}

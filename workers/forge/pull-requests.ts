import { MillwrightError } from "@/server/core/errors";
import { forgeText } from "@/server/core/forge/neutralise";
import { MAX_BODY } from "./comments";
import type { Dialect } from "./dialect";
import type { Check, Forge, MergeOutcome, PullRequest } from "./forge";
import { refusedWith, unless } from "./forge-errors";
import { type CommitStatus, type Pull, pullShape, statusShape } from "./shapes";

type PullActs = "ensurePullRequest" | "readPullRequest" | "setStatus" | "readChecks" | "merge" | "dequeue";

const CONTEXT = "millwright";
const MAX_TITLE = 250;
const MAX_DESCRIPTION = 140;

function toPullRequest({ number, html_url, state, merged_at, merge_commit_sha, head }: Pull): PullRequest {
  return {
    number,
    url: html_url,
    state: merged_at ? "merged" : state === "open" ? "open" : "closed",
    head: head.sha,
    // Until the merge, GitHub names a trial commit here.
    mergeCommit: (merged_at && merge_commit_sha) || null,
  };
}

function settled(pull: Pull, commit: string): MergeOutcome | null {
  const { state, head, mergeCommit } = toPullRequest(pull);
  if (state === "merged") return { outcome: "merged", commit: mergeCommit, head };
  if (state === "closed") return { outcome: "closed" };
  return head === commit ? null : { outcome: "head-moved", commit: head };
}

export function pullRequests(dialect: Dialect): Pick<Forge, PullActs> {
  const { client, queue } = dialect;
  const read = (number: number): Promise<Pull> => client.read(pullShape, "GET ~/pulls/{number}", { number });
  const readStatuses = (commit: string): Promise<CommitStatus[]> =>
    client.list(statusShape, "GET ~/commits/{commit}/status", { commit }, "statuses");

  async function readChecks(commit: string): Promise<Check[]> {
    return dialect.readChecks(
      commit,
      (await readStatuses(commit)).filter(({ context }) => context !== CONTEXT),
    );
  }

  async function explainRefusal(branches: string[], said: string): Promise<MillwrightError> {
    for (const branch of branches) {
      if (await unless([404], dialect.readTip(branch))) continue;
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

  return {
    readChecks,
    readPullRequest: async (number) => toPullRequest(await read(number)),

    async ensurePullRequest({ branch, base, title, body: text, closes }) {
      // "Closes" comes first, where a code block that the text leaves open cannot swallow it.
      const body = `${closes ? `Closes #${closes}\n\n` : ""}${forgeText(text, MAX_BODY)}`.trim();
      let pull = await dialect.findPull({ branch, base });
      if (!pull) {
        const fields = { head: branch, base, title: forgeText(title.replace(/\s+/g, " ").trim(), MAX_TITLE), body };
        const made = await client.read(pullShape, "POST ~/pulls", fields).catch(refusedWith(404, 409, 422));
        if (typeof made !== "string") return toPullRequest(made);
        pull = await dialect.findPull({ branch, base });
        if (!pull) throw await explainRefusal([branch, base], made);
      }
      if (pull.state === "open" && pull.body !== body)
        await client.send("PATCH ~/pulls/{number}", { number: pull.number, body });
      return toPullRequest(pull);
    },

    async setStatus({ commit, state, description: text, url }) {
      const description = forgeText(text.trim(), MAX_DESCRIPTION);
      const now = (await readStatuses(commit)).find(({ context }) => context === CONTEXT);
      if (now?.state === state && now.description === description && now.target_url === (url ?? "")) return;
      await client.send("POST ~/statuses/{commit}", { commit, state, description, context: CONTEXT, target_url: url });
    },

    async dequeue(number) {
      if (!queue) return;
      const pull = await read(number);
      if (await queue.has(pull)) await queue.remove(pull);
    },

    async merge({ number, commit, baseCommit, queued }) {
      const pull = await read(number);
      const already = settled(pull, commit);
      if (already) return already;
      if (queued && queue) {
        if (await queue.has(pull)) return { outcome: "queued" };
        // Merging is one way to leave the queue.
        return settled(await read(number), commit) ?? { outcome: "unqueued" };
      }

      const checks = await readChecks(commit);
      const red = checks.filter(({ state }) => state === "failed");
      if (red.length > 0) return { outcome: "red", checks: red };
      const named = (wanted: Check["state"]): string[] =>
        checks.filter(({ state }) => state === wanted).map(({ name }) => name);
      const [stalled, pending] = [named("stalled"), named("pending")];
      if (stalled.length > 0)
        return { outcome: "waiting", reason: `Allow these checks, or start them again: ${stalled.join(", ")}.` };
      if (pending.length > 0)
        return { outcome: "waiting", reason: `These checks have not finished: ${pending.join(", ")}.`, onChecks: true };

      const tip = await dialect.readTip(pull.base.ref);
      const refusal =
        tip === baseCommit ? await dialect.merge(pull) : ({ outcome: "base-moved", commit: tip } as const);
      // Whatever the answer was, the pull request says what happened.
      return settled(await read(number), commit) ?? refusal ?? { outcome: "queued" };
    },
  };
}

import { z } from "zod";
import { MillwrightError } from "@/server/core/errors";
import type { ForgeAddress } from "@/server/core/forge/locate-forge";
import { canWrite, type Dialect, joinLog } from "./dialect";
import { createClient } from "./forge-client";
import { refusedWith, unless } from "./forge-errors";
import { commentOf, commentShape, type ForgeComment, labelShape, login, pullShape, repositoryShape } from "./shapes";

const METHODS = {
  merge: "allow_merge_commits",
  "fast-forward-only": "allow_fast_forward_only_merge",
  squash: "allow_squash_merge",
  rebase: "allow_rebase",
  "rebase-merge": "allow_rebase_explicit",
};

const jobShape = z.object({ id: z.number(), name: z.string(), conclusion: z.string().optional() });
const lineCommentShape = commentShape.extend({ path: z.string(), position: z.number(), resolver: login });
const eventShape = commentShape.extend({ type: z.string(), label: labelShape.nullish() });

/** Gitea, and Forgejo, which keeps its API. */
export function gitea(address: ForgeAddress, token: string): Dialect {
  const client = createClient({ address, pageSizeName: "limit", authorization: async () => `token ${token}` });

  async function listFailedJobs(commit: string): Promise<z.infer<typeof jobShape>[]> {
    const runShape = z.object({ id: z.number(), head_sha: z.string().optional() });
    const runs = await client.list(runShape, "GET ~/actions/runs", { head_sha: commit }, "workflow_runs");
    const jobs = [];
    for (const { id } of runs.filter(({ head_sha }) => head_sha === commit)) {
      jobs.push(...(await client.list(jobShape, "GET ~/actions/runs/{id}/jobs", { id }, "jobs")));
    }
    return jobs.filter(({ conclusion }) => conclusion === "failure");
  }

  return {
    client,
    token: async () => token,
    gitCredentials: { token },
    issuesOnly: { type: "issues" },
    labelId: ({ id }) => id,
    readLogin: async () => (await client.read(z.object({ login: z.string() }), "GET /user")).login,
    findPull: (branches) => unless([404], client.read(pullShape, "GET ~/pulls/{base}/{branch}", branches)),
    // This list has no pages: asked for a second, Gitea repeats it.
    listComments: (number) => client.read(z.array(commentShape), "GET ~/issues/{number}/comments", { number }),

    canWrite: (user) =>
      canWrite(client, user).catch((error) => {
        refusedWith(403)(error);
        const fix = `Make the token's account an administrator of ${address.owner}/${address.repo}.`;
        throw new MillwrightError(
          "forbidden",
          `Gitea tells only a repository's administrators who may write to it. ${fix}`,
        );
      }),

    async readChecks(commit, checks) {
      const failed = checks.filter(({ state, url }) => state === "failed" && url?.includes("/actions/runs/"));
      // Older servers keep their logs out of the API.
      const jobs = failed.length > 0 ? await unless([403, 404], listFailedJobs(commit)) : null;
      for (const check of failed) {
        const job = jobs?.find(({ name }) => check.name.includes(`/ ${name} (`));
        const log =
          job && (await unless([403, 404], client.readLogEnd("GET ~/actions/jobs/{id}/logs", { id: job.id })));
        check.log = joinLog(check.log, log);
      }
      return checks;
    },

    async readLineComments(number, reviews) {
      const comments: ForgeComment[] = [];
      for (const review of reviews) {
        const route = "GET ~/pulls/{number}/reviews/{id}/comments";
        const found = await client.read(z.array(lineCommentShape), route, { number, id: review.id });
        for (const line of found.filter(({ resolver }) => !resolver))
          comments.push({ ...commentOf("line", line), path: line.path, line: line.position || undefined });
      }
      return comments;
    },

    async merge({ number, head }) {
      const repository = await client.read(repositoryShape, "GET ~");
      const allowed = Object.entries(METHODS).flatMap(([method, setting]) => (repository[setting] ? [method] : []));
      const method = allowed.find((each) => each === repository.default_merge_style) ?? allowed[0];
      if (!method) return { outcome: "waiting", reason: "The repository allows no way of merging." };
      const said = await client
        .send("POST ~/pulls/{number}/merge", { number, Do: method, head_commit_id: head })
        .then(() => null, refusedWith(405, 409));
      return said === null ? null : { outcome: "waiting", reason: said };
    },

    async listLabellings(number) {
      const events = await client.list(eventShape, "GET ~/issues/{number}/timeline", { number });
      // Gitea writes "1" for a label added, and nothing for one removed.
      return events.flatMap(({ id, type, body, user, created_at, label }) =>
        type === "label" && label
          ? [{ id: String(id), by: user, at: created_at, label: label.name, added: body === "1" }]
          : [],
      );
    },
  };
}

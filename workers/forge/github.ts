import { z } from "zod";
import type { ForgeAddress } from "@/server/core/forge/locate-forge";
import { GITHUB_IMAGE_HOST } from "@/server/core/forge/uploads";
import { canWrite, type Dialect, joinLog } from "./dialect";
import { unless } from "./forge-errors";
import type { GithubAuth } from "./github-auth";
import { githubMerging } from "./github-merge";
import { type Check, commentOf, commentShape, login, pullShape, repositoryShape, text, time } from "./shapes";

const checkRunShape = z.object({
  id: z.number(),
  name: z.string(),
  conclusion: text,
  app: z.object({ slug: text }).nullish(),
  output: z.object({ title: text, summary: text, text }).nullish(),
});
const lineCommentShape = commentShape.extend({
  path: z.string(),
  line: z.number().nullish(),
  pull_request_review_id: z.number().nullish(),
});
const eventShape = z.object({
  id: z.number(),
  event: z.string(),
  actor: login,
  created_at: time,
  label: z.object({ name: text }).nullish(),
});

/** By conclusion. Any other is a failure. */
const STATES: Record<string, Check["state"]> = {
  "": "pending",
  action_required: "stalled",
  cancelled: "stalled",
  stale: "stalled",
  success: "passed",
  neutral: "passed",
  skipped: "passed",
};

export function github(address: ForgeAddress, { client, token, readLogin }: GithubAuth): Dialect {
  async function checkOfRun({ id, name, conclusion, app, output }: z.infer<typeof checkRunShape>): Promise<Check> {
    const state = STATES[conclusion] ?? "failed";
    if (state !== "failed") return { name, state, log: null };
    // An Actions job has its check's id. Its log may have expired, or be closed to the token.
    const isJob = app?.slug === "github-actions";
    const log = isJob ? await unless([403, 404, 410], client.readLogEnd("GET ~/actions/jobs/{id}/logs", { id })) : null;
    return { name, state, log: joinLog(output?.title, output?.summary, output?.text, log) };
  }

  return {
    ...githubMerging(client, address.apiUrl),
    client,
    readLogin,
    token,
    gitCredentials: { token },
    issuesOnly: {},
    labelId: ({ name }) => name,
    listComments: (number) => client.list(commentShape, "GET ~/issues/{number}/comments", { number }),
    canWrite: (user) => canWrite(client, user),

    // A private repository's images are closed to Apps and fine-grained tokens, but come signed in rendered Markdown.
    async signUpload(url) {
      const body = { text: `![](${url})`, mode: "gfm", context: `${address.owner}/${address.repo}` };
      const html = url.includes("/assets/") ? await unless([403, 404], client.send("POST /markdown", body)) : null;
      const source = /<img [^>]*?src="([^"]+)"/.exec(String(html))?.[1]?.replaceAll("&amp;", "&");
      return source && GITHUB_IMAGE_HOST.test(source) ? source : undefined;
    },

    async findPull({ branch, base }) {
      const { owner } = await client.read(repositoryShape, "GET ~");
      const pulls = await client.list(pullShape, "GET ~/pulls", { head: `${owner}:${branch}`, state: "all" });
      const open = pulls.find(({ state }) => state === "open");
      return open ?? pulls.find((pull) => pull.state === "merged" || pull.base === base) ?? null;
    },

    async readChecks(commit, statusChecks) {
      const runs = await client.list(checkRunShape, "GET ~/commits/{commit}/check-runs", { commit }, "check_runs");
      const checks = [...statusChecks];
      for (const run of runs) checks.push(await checkOfRun(run));
      return checks;
    },

    async readLineComments(number, reviews) {
      const comments = await client.list(lineCommentShape, "GET ~/pulls/{number}/comments", { number });
      return comments
        .filter(({ pull_request_review_id: review }) => !review || reviews.some(({ id }) => id === review))
        .map((each) => ({ ...commentOf("line", each), path: each.path, line: each.line ?? undefined }));
    },

    async listLabellings(number) {
      const events = await client.list(eventShape, "GET ~/issues/{number}/events", { number });
      return events.flatMap(({ id, event, actor, created_at, label }) =>
        (event === "labeled" || event === "unlabeled") && label
          ? [{ id: String(id), by: actor, at: created_at, label: label.name, added: event === "labeled" }]
          : [],
      );
    },
  };
}

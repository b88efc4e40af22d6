import { z } from "zod";
import { MillwrightError } from "@/server/core/errors";
import type { Dialect } from "./dialect";
import type { ForgeClient } from "./forge-client";
import { refusedWith, unless } from "./forge-errors";
import { type MergeOutcome, type PullRequest, repositoryShape } from "./shapes";

/** A merge commit comes first, as it keeps the commits that were tested. */
const METHODS = { merge: "allow_merge_commit", squash: "allow_squash_merge", rebase: "allow_rebase_merge" };

/** GitHub lets an administrator's token merge past these, so they are not left for it to refuse. */
const NOT_YET: Record<string, string> = {
  blocked: "The branch's protection wants a review or a check first.",
  behind: "The branch's protection wants the pull request brought up to date.",
  dirty: "The pull request conflicts with its base.",
  draft: "The pull request is a draft.",
  unknown: "GitHub is still working out whether the pull request can merge.",
};

const ENQUEUE = `mutation($id: ID!, $head: GitObjectID!) {
  enqueuePullRequest(input: {pullRequestId: $id, expectedHeadOid: $head}) { clientMutationId }
}`;
const DEQUEUE = "mutation($id: ID!) { dequeuePullRequest(input: {id: $id}) { clientMutationId } }";
const IS_QUEUED = "query($id: ID!) { node(id: $id) { ... on PullRequest { isInMergeQueue } } }";

const ruleShape = z.object({
  type: z.string(),
  parameters: z.object({ allowed_merge_methods: z.array(z.string()).optional() }).optional(),
});
const graphqlReply = z.object({
  data: z.object({ node: z.object({ isInMergeQueue: z.boolean() }).nullish() }).nullish(),
  errors: z.array(z.object({ message: z.string() })).optional(),
});
type GraphqlReply = z.infer<typeof graphqlReply>;

export function githubMerging(client: ForgeClient, apiUrl: string): Pick<Dialect, "merge" | "queue"> {
  function graphql(query: string, variables: object): Promise<GraphqlReply> {
    return client.read(graphqlReply, "POST /graphql", { baseUrl: apiUrl.replace(/\/v3$/, ""), query, variables });
  }

  async function askQueue(query: string, { node_id: id, number }: PullRequest): Promise<GraphqlReply["data"]> {
    const { data, errors: [error] = [] } = await graphql(query, { id });
    if (!error) return data;
    throw new MillwrightError(
      "conflict",
      `GitHub's merge queue refused a request about pull request ${number} (${error.message}). Look at the queue on GitHub.`,
    );
  }

  async function enqueue(pull: PullRequest): Promise<MergeOutcome> {
    const { errors } = await graphql(ENQUEUE, { id: pull.node_id, head: pull.head });
    const reason = errors?.[0]?.message;
    return !reason || /already.*queue/i.test(reason) ? { outcome: "queued" } : { outcome: "waiting", reason };
  }

  async function merge(pull: PullRequest): Promise<MergeOutcome | null> {
    const [repository, rules] = await Promise.all([
      client.read(repositoryShape, "GET ~"),
      // Older servers, and private repositories on the free plan, have no rulesets.
      unless([403, 404], client.list(ruleShape, "GET ~/rules/branches/{branch}", { branch: pull.base })),
    ]);
    if (rules?.some(({ type }) => type === "merge_queue")) return enqueue(pull);
    const notYet = NOT_YET[pull.mergeable_state];
    if (notYet) return { outcome: "waiting", reason: notYet };

    let reason = "The repository allows no way of merging.";
    for (const [method, setting] of Object.entries(METHODS)) {
      const ruledOut = rules?.some(
        ({ type, parameters }) =>
          parameters?.allowed_merge_methods?.includes(method) === false ||
          (type === "required_linear_history" && method === "merge"),
      );
      if (repository[setting] === false || ruledOut) continue;
      const said = await client
        .send("PUT ~/pulls/{number}/merge", { number: pull.number, sha: pull.head, merge_method: method })
        .then(() => null, refusedWith(405, 409, 422));
      if (said === null) return null;
      // Classic branch protection shows its queue and its methods only by refusing.
      if (/merge queue/i.test(said)) return enqueue(pull);
      reason = said;
      if (!/not allowed|must not contain merge commits/i.test(said)) break;
    }
    return { outcome: "waiting", reason };
  }

  const queue: Dialect["queue"] = {
    has: async (pull) => (await askQueue(IS_QUEUED, pull))?.node?.isInMergeQueue === true,
    remove: async (pull) => void (await askQueue(DEQUEUE, pull)),
  };
  return { merge, queue };
}

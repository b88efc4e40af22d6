import { z } from "zod";
import type { TrustedComment } from "@/server/core/forge/hear-forge";
import { assetsSchema, withAssets } from "@/server/core/forge/uploads";

// The parts of a reply that GitHub and Gitea have in common, and what Millwright makes of them.

export const text = z
  .string()
  .nullish()
  .transform((value) => value ?? "");
export const time = z.string().transform((value) => Date.parse(value));
/** A deleted account is null. */
export const login = z
  .object({ login: z.string() })
  .nullish()
  .transform((user) => user?.login ?? "");

export const labelShape = z.object({ id: z.number(), name: z.string() });

export const repositoryShape = z.looseObject({
  owner: login,
  default_branch: z.string(),
  archived: z.boolean().optional(),
  private: z.boolean().optional(),
  permissions: z.object({ push: z.boolean().optional() }).nullish(),
});

export const pullShape = z
  .object({
    number: z.number(),
    node_id: text,
    html_url: z.string(),
    state: z.string(),
    body: text,
    merged_at: text,
    mergeable_state: text,
    head: z.object({ sha: text }),
    base: z.object({ ref: z.string() }),
  })
  .transform(({ html_url, state, merged_at, head, base, ...same }) => ({
    ...same,
    url: html_url,
    state: merged_at ? ("merged" as const) : state === "open" ? ("open" as const) : ("closed" as const),
    head: head.sha,
    base: base.ref,
  }));

/** GitHub calls a commit's id `sha`. */
export const tipShape = z
  .object({ commit: z.union([z.object({ sha: z.string() }), z.object({ id: z.string() })]) })
  .transform(({ commit }) => ("sha" in commit ? commit.sha : commit.id));

export const issueShape = z
  .object({
    number: z.number(),
    html_url: z.string(),
    title: z.string(),
    body: text,
    user: login,
    state: z.string(),
    labels: z
      .array(labelShape)
      .nullable()
      .transform((labels) => labels ?? []),
    updated_at: time,
    pull_request: z.unknown().optional(),
    assets: assetsSchema,
  })
  .transform(({ html_url, user, state, updated_at, pull_request, assets, ...same }) => ({
    ...same,
    body: withAssets(same.body, assets),
    /** The ids of the files that were uploaded to it, where the forge lists them. */
    uploads: (assets ?? []).map(({ uuid }) => uuid),
    url: html_url,
    author: user,
    open: state === "open",
    updatedAt: updated_at,
    isPullRequest: Boolean(pull_request),
  }));

export const commentShape = z.object({
  id: z.number(),
  user: login,
  body: text,
  created_at: time,
  assets: assetsSchema,
});

export const reviewShape = z.object({
  id: z.number(),
  user: login,
  body: text,
  state: z.string(),
  submitted_at: time.nullish(),
  dismissed: z.boolean().optional(),
});

export const statusShape = z
  .object({ context: z.string(), state: text, status: text, description: text, target_url: text })
  .transform(({ state, status, ...rest }) => ({ ...rest, state: state || status }));

export type PullRequest = z.infer<typeof pullShape>;
export type ForgeReview = z.infer<typeof reviewShape>;
export type CommitStatus = z.infer<typeof statusShape>;
export type ForgeLabel = z.infer<typeof labelShape>;
export type ListedComment = z.infer<typeof commentShape>;
export type ForgeIssue = z.infer<typeof issueShape>;

export interface Check {
  name: string;
  /** A stalled check gave no answer about the code, and waits for someone to allow it or start it again. */
  state: "pending" | "stalled" | "passed" | "failed";
  url?: string;
  /** For a failure: what the check said, and the end of its log where the forge holds one. */
  log: string | null;
}

export type ForgeComment = TrustedComment & { at: number };

/** A forge numbers each kind of comment apart, so the kind is part of the id. */
export function commentOf(kind: string, { id, user, body, created_at, assets }: ListedComment): ForgeComment {
  return { id: `${kind}-${id}`, author: user, body: withAssets(body, assets), at: created_at };
}

/** One act of adding or removing a label. Adding it again has a new id. */
export interface Labelling {
  id: string;
  by: string;
  at: number;
  label: string;
  added: boolean;
}

export type MergeOutcome =
  /** `head` is what was merged; it differs from the commit asked for if a person merged another. */
  | { outcome: "merged"; head: string }
  /** `unqueued`: the merge queue rejected it, or a person took it out. */
  | { outcome: "closed" | "queued" | "unqueued" }
  | { outcome: "head-moved" | "base-moved"; commit: string }
  | { outcome: "red"; checks: Check[] }
  /** Checks are running, or the forge wants something first, such as a review. Ask again when it changes. */
  | { outcome: "waiting"; reason: string; onChecks?: true };

import { z } from "zod";
import type { Credentials } from "@/workers/git/repository";
import type { ForgeClient } from "./forge-client";
import { unless } from "./forge-errors";
import type {
  Check,
  ForgeComment,
  ForgeLabel,
  ForgeReview,
  Labelling,
  ListedComment,
  MergeOutcome,
  PullRequest,
} from "./shapes";

/** Where forges differ. What they have in common is written once, against `client`. */
export interface Dialect {
  client: ForgeClient;
  gitCredentials: Credentials;
  token(): Promise<string>;
  /** An address of an uploaded file that needs no token, where the forge gives one. */
  signUpload?(address: string): Promise<string | undefined>;
  /** The account that Millwright acts as. */
  readLogin(): Promise<string>;
  canWrite(login: string): Promise<boolean>;
  findPull(options: { branch: string; base: string }): Promise<PullRequest | null>;
  /** All checks on a commit, given those that its statuses stand for. */
  readChecks(commit: string, statusChecks: Check[]): Promise<Check[]>;
  readLineComments(number: number, reviews: ForgeReview[]): Promise<ForgeComment[]>;
  listComments(number: number): Promise<ListedComment[]>;
  /** Null once the forge has been asked to merge and has not refused. */
  merge(pull: PullRequest): Promise<MergeOutcome | null>;
  /** Where the forge has merge queues. */
  queue?: { has(pull: PullRequest): Promise<boolean>; remove(pull: PullRequest): Promise<void> };
  /** Oldest first. */
  listLabellings(number: number): Promise<Labelling[]>;
  labelId(label: ForgeLabel): string | number;
  /** Leaves pull requests out of a list of issues, where the forge can. */
  issuesOnly: Record<string, string>;
}

/** The forge is asked every time, so that access which was taken away counts at once. */
export async function canWrite(client: ForgeClient, user: string): Promise<boolean> {
  if (!user) return false;
  const shape = z.object({ permission: z.string() });
  const found = await unless([404], client.read(shape, "GET ~/collaborators/{user}/permission", { user }));
  return ["write", "admin", "owner"].includes(found?.permission ?? "");
}

export function joinLog(...parts: (string | null | undefined)[]): string {
  return parts.filter(Boolean).join("\n\n");
}

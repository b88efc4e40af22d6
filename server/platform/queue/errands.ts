import type { FileChange } from "@/server/core/changes/file-change";
import type { ErrorCode } from "@/server/core/errors";
import type { ForgeSettings } from "@/server/core/forge/forge-settings";
import type { Answers } from "@/server/core/scaffold/answers";
import type { BundleSearch } from "@/server/core/storage/describe-purge";
import type { Actor } from "@/server/core/team/actor";

/** Short jobs outside any run, whose caller waits for the answer. Payloads carry ids, never secrets. */
export interface Errands {
  /** `unsaved` is a connection to use in place of the saved one. `secret` is its key's name in the table of secrets. */
  "test-model": (payload: {
    model: string;
    unsaved?: { baseUrl: string | null; secret?: string };
  }) => { ok: true } | { ok: false; reason: string };
  "create-project": (payload: { actor: Actor; answers: Answers; folder?: string }) => { projectId: string };
  /** Gives the origin as it should be stored. */
  "probe-origin": (payload: { projectId: string; origin: string }) => { origin: string; name: string };
  /** Finds what would stop a run at once: no sandbox, no model, an origin or a millwright.yml that cannot be read. */
  "check-readiness": (payload: { projectId: string | null; origin: string }) => null;
  /** Fetches the default branch with the project's credentials. */
  "read-head": (payload: { projectId: string }) => { branch: string; commit: string | null };
  /** `millwright check`. Its output goes live under `checkId`, and announcing that id as ended stops it. */
  "check-project": (payload: { projectId: string; checkId: string }) => { passed: boolean; text: string };
  /** Announcing `slot` as ended stops it. */
  "start-preview": (payload: { runId: string; commit: string; previewId: string; origin: string; slot: string }) => {
    endsAt: number;
  };
  "fetch-brief": (payload: { url: string; allowPrivate: boolean }) => string;
  /** `secretsOf` is the id under which the credentials to try are stored. */
  "check-forge": (payload: { secretsOf: string; origin: string; forge: ForgeSettings }) => { login: string };
  "read-forge-issue": (payload: { projectId: string; number: number }) => { brief: string; url: string };
  "read-diff": (payload: { projectId: string; from: string; to: string; paths?: string[] }) => {
    text: string;
    cut: boolean;
    files: FileChange[];
  };
  /** `secrets` are names in the table of secrets. */
  "search-bundles": (payload: { secrets: string[] }) => BundleSearch;
  /** An issue's unmerged work as a git bundle, in base64. */
  "check-out-work": (payload: { runId: string; issue: string }) => { commit: string; bundle: string };
}

export type ErrandName = keyof Errands;
export type ErrandPayload<Name extends ErrandName> = Parameters<Errands[Name]>[0];
export type ErrandResult<Name extends ErrandName> = ReturnType<Errands[Name]>;
/** A failure without a code is the factory's own. */
export type ErrandAnswer = { result: unknown } | { code?: ErrorCode; message: string };

import { availableParallelism } from "node:os";
import PQueue from "p-queue";
import { MillwrightError } from "@/server/core/errors";
import type { RepoSettings } from "@/server/core/settings/repo-settings";
import type { Repository } from "@/workers/git/repository";
import { openWorkspace } from "@/workers/sandbox/workspace/open-workspace";
import type { WorkspaceOptions } from "@/workers/sandbox/workspace/workspace";
import { type BaseCheck, checkBase } from "./check-base";
import type { GateHost, GateResult } from "./gate-host";
import { readSettings } from "./read-settings";

export type CheckEvent =
  | { type: "settings"; branch: string; commit: string; settings: RepoSettings; proposed: boolean }
  /** `gate` is null for set-up. */
  | { type: "output"; gate: string | null; text: string }
  | { type: "warning"; message: string }
  | { type: "result"; result: GateResult };

export interface RepositoryCheck extends BaseCheck {
  /** Set-up worked, at least one gate passed, and none that a run would use is red. */
  passed: boolean;
  results: GateResult[];
}

/** What a project's admin adds to its sandboxes. */
export type SandboxAccess = Pick<WorkspaceOptions, "allowedHosts" | "registries" | "secrets" | "references">;

/** A host that keeps its passes in memory, and needs no database. */
export function localGateHost(
  options: Pick<GateHost, "repository" | "settings" | "signal" | "record" | "onOutput"> & {
    workspace: Partial<WorkspaceOptions>;
  },
): GateHost {
  const { workspace, ...host } = options;
  const { repository, settings, signal } = host;
  const slots = new PQueue({
    concurrency: Math.max(1, Number(process.env.MILLWRIGHT_GATE_SLOTS) || availableParallelism()),
  });
  const passes = new Map<string, string>();
  return {
    ...host,
    open: (commit, more) =>
      openWorkspace({ repository, settings, signal, commit, access: "write", ...workspace, ...more }),
    inSlot: (task) => slots.add(task),
    passes: {
      get: async (key) => JSON.parse(passes.get(key) ?? "null"),
      put: async (key, value) => void passes.set(key, JSON.stringify(value)),
    },
  };
}

/** The head of the default branch, with its settings. */
export async function readHead(
  repository: Repository,
): Promise<Omit<Extract<CheckEvent, { type: "settings" }>, "type">> {
  const { branch, commit } = await repository.fetch();
  if (commit === null)
    throw new MillwrightError("invalid", "The repository has no commit to check. Commit its files first.");
  const { settings, proposed } = await readSettings({ repository, commit });
  return { branch, commit, settings, proposed };
}

/** Set-up and every gate on the head of the default branch, as a run would do them before planning. */
export async function checkRepository(options: {
  repository: Repository;
  signal: AbortSignal;
  onEvent: (event: CheckEvent) => void;
  sandbox?: SandboxAccess;
}): Promise<RepositoryCheck> {
  const { repository, signal, onEvent } = options;
  const { branch, commit, settings, proposed } = await readHead(repository);
  onEvent({ type: "settings", branch, commit, settings, proposed });
  if (settings.gates.length === 0) {
    const message =
      "No gates are declared, and none could be proposed from the repository's files. Add `gates` to millwright.yml, and commit it.";
    return {
      passed: false,
      results: [],
      alreadyRed: {},
      dropped: [],
      problems: [{ gate: null, kind: "no-tests", message }],
    };
  }

  const results: GateResult[] = [];
  const refused = new Set<string>();
  const host = localGateHost({
    repository,
    settings,
    signal,
    workspace: {
      ...options.sandbox,
      sharedCommit: commit,
      onSetupOutput: (text) => onEvent({ type: "output", gate: null, text }),
      onRefusedHost: (name) => refused.add(name),
    },
    onOutput: (gate, text) => onEvent({ type: "output", gate, text }),
    async record(result) {
      results.push(result);
      onEvent({ type: "result", result });
    },
  });
  const warned = new Set<string>();
  const open: GateHost["open"] = async (...args) => {
    const workspace = await host.open(...args);
    for (const message of workspace.warnings.filter((each) => !warned.has(each))) {
      warned.add(message);
      onEvent({ type: "warning", message });
    }
    return workspace;
  };
  const found = await checkBase({ host: { ...host, open }, commit, proposed });
  if (refused.size > 0) {
    const message = `The sandbox refused to reach ${[...refused].join(", ")}. Set-up may reach only package registries, and hosts that an admin allows for the project.`;
    onEvent({ type: "warning", message });
  }
  const clean = found.problems.length === 0 && Object.keys(found.alreadyRed).length === 0;
  return { ...found, results, passed: clean && results.some(({ status }) => status === "passed") };
}

import { availableParallelism } from "node:os";
import PQueue from "p-queue";
import { MillwrightError } from "@/server/core/errors";
import type { RepoSettings } from "@/server/core/settings/repo-settings";
import type { Repository } from "@/workers/git/repository";
import { openWorkspace } from "@/workers/sandbox/workspace/open-workspace";
import type { WorkspaceOptions } from "@/workers/sandbox/workspace/workspace";
import { checkBase } from "./check-base";
import { checkPrinter } from "./check-printer";
import { describeCheck, type RepositoryCheck } from "./describe-check";
import type { GateHost, GateResult } from "./gate-host";
import { readSettings } from "./read-settings";

/** What a project's admin adds to its sandboxes. */
export type SandboxAccess = Pick<WorkspaceOptions, "allowedHosts" | "registries" | "secrets" | "references">;

/** The head of the default branch, with its settings. */
export async function readHead(
  repository: Repository,
): Promise<{ branch: string; commit: string; settings: RepoSettings; proposed: boolean }> {
  const { branch, commit } = await repository.fetch();
  if (commit === null)
    throw new MillwrightError("invalid", "The repository has no commit to check. Commit its files first.");
  return { branch, commit, ...(await readSettings({ repository, commit })) };
}

/** Set-up and every gate on the head of the default branch, as a run would do them before planning. */
export async function checkRepository(options: {
  repository: Repository;
  signal: AbortSignal;
  /** Gets the output as it comes, without `secrets`. */
  write(text: string): void;
  secrets: string[];
  sandbox?: SandboxAccess;
}): Promise<RepositoryCheck> {
  const { repository, signal } = options;
  const print = checkPrinter(options.write, options.secrets);
  const { branch, commit, settings, proposed } = await readHead(repository);
  const { setup, prepare, gates } = settings;
  print.line(`Checking ${branch} at ${commit.slice(0, 10)}; uncommitted changes are not part of it.`);
  for (const [step, command] of Object.entries({ setup, prepare })) if (command) print.line(`  ${step}: ${command}`);
  for (const { name, run, kind } of gates)
    print.line(`  ${proposed ? "proposed gate" : "gate"} ${name}: ${run ?? kind}`);
  if (gates.length === 0) {
    const message =
      "No gates are declared, and none could be proposed from the repository's files. Add `gates` to millwright.yml, and commit it.";
    return describeCheck({ alreadyRed: {}, dropped: [], problems: [{ gate: null, kind: "no-tests", message }] }, []);
  }

  const results: GateResult[] = [];
  const refused = new Set<string>();
  const warned = new Set<string>();
  const concurrency = Math.max(1, Number(process.env.MILLWRIGHT_GATE_SLOTS) || availableParallelism());
  const slots = new PQueue({ concurrency });
  const workspaceOptions: Omit<WorkspaceOptions, "commit" | "settings"> = {
    ...options.sandbox,
    repository,
    sharedCommit: commit,
    access: "write",
    signal,
    onSetupOutput: (text) => print.output(null, text),
    onRefusedHost: (name) => refused.add(name),
  };
  const host: GateHost = {
    repository,
    settings,
    signal,
    onOutput: print.output,
    inSlot: (task) => slots.add(task),
    // Each gate is asked for once, so no pass is worth keeping.
    passes: { get: async () => null, put: async () => {} },
    async open(commit, settings) {
      const workspace = await openWorkspace({ ...workspaceOptions, commit, settings });
      for (const message of workspace.warnings.filter((each) => !warned.has(each))) {
        warned.add(message);
        print.line(`Warning: ${message}`);
      }
      return workspace;
    },
    async record(result) {
      results.push(result);
      print.end(result.gate);
    },
  };
  const found = await checkBase({ host, commit, proposed });
  if (refused.size > 0) {
    const message = `The sandbox refused to reach ${[...refused].join(", ")}. Set-up may reach only package registries, and hosts that an admin allows for the project.`;
    print.line(`Warning: ${message}`);
  }
  return describeCheck(found, results);
}

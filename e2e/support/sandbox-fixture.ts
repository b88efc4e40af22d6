import { type ChildProcess, spawn } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import type { RequestListener } from "node:http";
import { onTestFinished } from "vitest";
import { repoSettingsSchema } from "@/server/core/settings/repo-settings";
import { openRepository } from "@/workers/git/open-repository";
import { openWorkspace } from "@/workers/sandbox/workspace/open-workspace";
import type { ExecResult, Workspace, WorkspaceOptions } from "@/workers/sandbox/workspace/workspace";
import { commitFiles, type Files, makeRepo } from "./git-fixture";
import { serveOnLoopback } from "./receiver";

type TestWorkspace = Workspace & {
  run(command: string): Promise<ExecResult>;
  /** The output of a command that must succeed. */
  out(command: string): Promise<string>;
  /** The paths in which a snapshot differs from the commit. */
  changed(): Promise<string[]>;
};

/** A repository whose first commit is the shared one. Its workspaces close when the test ends. */
export async function makeProject(files: Files, settings: object = {}) {
  const origin = await makeRepo(files);
  const repository = await openRepository({ origin });
  const base = (await repository.fetch()).commit as string;
  const options: WorkspaceOptions = {
    ...{ repository, commit: base, sharedCommit: base },
    settings: repoSettingsSchema.parse(settings),
    access: "write",
  };
  return {
    ...{ origin, repository, base, options },
    async commit(changes: Files, message?: string): Promise<string> {
      const commit = await commitFiles(origin, changes, message);
      await repository.fetch();
      return commit;
    },
    runInAnotherWorker(command: string): ChildProcess {
      const program = `
        const { openRepository } = await import("./workers/git/open-repository.ts");
        const { openWorkspace } = await import("./workers/sandbox/workspace/open-workspace.ts");
        const repository = await openRepository(${JSON.stringify({ origin })});
        const workspace = await openWorkspace({ ...${JSON.stringify(options)}, sharedCommit: undefined, repository });
        await workspace.exec(${JSON.stringify({ command, timeoutMs: 1e6 })});`;
      return spawn(process.execPath, ["--import=tsx", "--input-type=module", "-e", program], { stdio: "inherit" });
    },
    async open(overrides: Partial<WorkspaceOptions> = {}): Promise<TestWorkspace> {
      const commit = overrides.commit ?? base;
      const workspace = await openWorkspace({ ...options, ...overrides });
      onTestFinished(() => workspace.close());
      const run = (command: string): Promise<ExecResult> => workspace.exec({ command, timeoutMs: 90_000 });
      return {
        ...workspace,
        run,
        async out(command) {
          const { exitCode, output } = await run(command);
          if (exitCode !== 0) throw new Error(`${command}: ${output}\n${workspace.setupFailure?.output ?? ""}`);
          return output.trim();
        },
        async changed() {
          const tree = await workspace.snapshot();
          const snapshot = await repository.commit({ tree, parents: [commit], message: "Snapshot", at: 0 });
          return (await repository.changes(commit, snapshot)).map(({ path }) => path).sort();
        },
      };
    },
  };
}

/** Serves on loopback until the test ends, and returns `127.0.0.1:PORT`. */
export async function serveDuringTest(handler: RequestListener): Promise<string> {
  const { url, close } = await serveOnLoopback(handler);
  onTestFinished(close);
  return new URL(url).host;
}

/** How many of this machine's processes were started under the name. */
export function countProcesses(name: string): number {
  return readdirSync("/proc").filter((pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, "utf8").startsWith(`${name}\0`);
    } catch {
      return false;
    }
  }).length;
}

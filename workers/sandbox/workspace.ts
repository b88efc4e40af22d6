import type { RepoSettings } from "@/server/core/repo-settings";
import type { Repository } from "@/workers/git/repository";

export interface ExecOptions {
  /** Run by bash, in the workspace's root unless `cwd` says otherwise. */
  command: string;
  cwd?: string;
  env?: Record<string, string>;
  stdin?: string;
  timeoutMs: number;
  signal?: AbortSignal;
  /** Every chunk as it comes, however much there is. */
  onOutput?: (text: string, stream: "stdout" | "stderr") => void;
}

export interface ExecResult {
  exitCode: number;
  /** Both streams in the order written; only the last 1 MB. */
  output: string;
  /** A sentence naming the limit that stopped the command, if one did. */
  stoppedBy: string | null;
}

/** A checkout of one commit inside a sandbox, with the dependencies laid under it. Paths are relative to its root. */
export interface Workspace {
  /** Where the checkout is, as commands see it. `/tmp` is private and lasts until `close`. */
  readonly root: string;
  /** Names everything but the tree that can change a command's result: toolchain, set-up, variables. */
  readonly environmentKey: string;
  /** Set when `setup` or `prepare` failed. The workspace still opens, so that a coder can mend the cause. */
  readonly setupFailure: { step: "setup" | "prepare"; output: string } | null;
  exec(options: ExecOptions): Promise<ExecResult>;
  /** Rejects with a readable message if the file is missing, a folder or over `maxBytes`. */
  readFile(path: string, maxBytes: number): Promise<Buffer>;
  /** Makes missing folders, and keeps an existing file's mode. */
  writeFile(path: string, content: string | Buffer): Promise<void>;
  /** Writes the files as they are now to the repository, without ignored files or set-up's own, and names the tree. */
  snapshot(): Promise<string>;
  /** Installs from the manifests as they are now, through the gateway, updating lockfiles in the workspace. */
  installDependencies(): Promise<ExecResult>;
  close(): Promise<void>;
}

export interface WorkspaceOptions {
  repository: Repository;
  commit: string;
  /** A commit near `commit` that many workspaces share, such as the run's base. */
  sharedCommit?: string;
  settings: RepoSettings;
  /** `read-only`: the checkout cannot be written, though `/tmp` can. No workspace has history. */
  access: "write" | "read-only";
  /** False skips `setup` and `prepare`, for agents that only read. */
  dependencies?: boolean;
  /** Hosts that `setup` may reach besides the package registries. */
  allowedHosts?: string[];
  onRefusedHost?: (host: string) => void;
  onSetupOutput?: (text: string) => void;
  signal?: AbortSignal;
}

import type { RequestListener } from "node:http";
import type { Duplex, Readable, Writable } from "node:stream";
import type { FileChange } from "@/server/core/changes/file-change";
import type { PrivateRegistry } from "@/server/core/settings/environment";
import type { RepoSettings } from "@/server/core/settings/repo-settings";
import type { Repository } from "@/workers/git/repository";
import type { DependencyRequest, PackageQuery, PackageReport } from "@/workers/sandbox/packages/requests";

export interface ExecOptions {
  /** Run by bash, in the workspace's root unless `cwd` says otherwise. */
  command: string;
  cwd?: string;
  env?: Record<string, string>;
  stdin?: string;
  timeoutMs: number;
  signal?: AbortSignal;
  /** Every chunk as it comes. It takes a pipe for each stream, so writes that are close in time may swap places. */
  onOutput?: (text: string, stream: "stdout" | "stderr") => void;
}

export interface ExecResult {
  exitCode: number;
  /** Both streams in the order written; only the last 1 MB. */
  output: string;
  /** A sentence naming the limit that stopped the command, if one did. */
  stoppedBy: string | null;
}

export interface Placement {
  /** The file's real path, where the one that was given goes through a symbolic link. */
  linkedTo: string | null;
  /** Why it cannot be committed. This ends a sentence that starts with the path. */
  problem: string | null;
  /** Why it would be left out. */
  leftOut: string | null;
  /** What .gitattributes says that it is written in, unless that is UTF-8. */
  encoding: string | null;
}

/** A checkout of one commit inside a sandbox, with the dependencies laid under it. Paths are relative to its root. */
export interface Workspace {
  /** Where the checkout is, as commands see it. `/tmp` is private and lasts until `close`. */
  readonly root: string;
  /** Names everything but the tree that can change a command's result: toolchain, set-up, variables. */
  readonly environmentKey: string;
  /**
   * Set when `setup` or `prepare` failed. The workspace still opens, so that a coder can mend the cause.
   * A missing toolchain counts as `setup`, and a service that does not start as `prepare`.
   */
  readonly setupFailure: { step: "setup" | "prepare"; output: string } | null;
  /** Sentences on what the repository asks for and only nearly got, such as a toolchain's exact version. */
  readonly warnings: string[];
  /** Rejects with the signal's reason on an abort. What a command leaves in the background runs until `close`. */
  exec(options: ExecOptions): Promise<ExecResult>;
  /** Starts a program to talk to over its standard input and output. It emits "stderr", and runs until `close`. */
  spawn(options: Pick<ExecOptions, "command" | "cwd" | "env">): Duplex;
  /** Rejects with a readable message if the file is missing, a folder or over `maxBytes`. */
  readFile(path: string, maxBytes: number): Promise<Buffer>;
  /** Makes missing folders, and keeps an existing file's mode. */
  writeFile(path: string, content: string | Buffer): Promise<void>;
  /** What a snapshot would make of a file at this path. */
  place(path: string): Promise<Placement>;
  /** Those of the paths that are files under a claim and that a snapshot would leave out, each with the reason. */
  leftOut(paths: string[]): Promise<Map<string, string>>;
  /** Replaces the `claims` that it was opened with, as after a file was granted. */
  setClaims(claims: readonly string[]): void;
  /** For a workspace with `claims`: the files in submodules that have been written, which no snapshot holds. */
  filesInSubmodules(): Promise<string[]>;
  /**
   * Writes the files as they are now to the repository, and names the tree. Ignored files are left out unless they are
   * claimed by name, and so is what set-up wrote. Unfinished work must survive the workspace, so it includes what is
   * stashed, and stays as it last was while an older commit is checked out.
   */
  snapshot(options?: { isUnfinished?: boolean }): Promise<string>;
  /** How a snapshot would differ from the commit. Nothing is stored. */
  changes(): Promise<Pick<FileChange, "path" | "status">[]>;
  /** Installs from the manifests as they are now, through the gateway, updating lockfiles in the workspace. */
  installDependencies(): Promise<ExecResult>;
  /** Runs a command as `setup` is run: through the gateway, and without the secret variables. */
  execAsSetup(options: Pick<ExecOptions, "command" | "timeoutMs">): Promise<ExecResult>;
  /** Adds, upgrades and removes packages. After a failure the manifests and lockfiles are as they were. */
  changeDependencies(request: DependencyRequest): Promise<ExecResult>;
  /** Asks the registry that set-up would, and says what the workspace has of the package. */
  lookUpPackage(query: PackageQuery): Promise<PackageReport>;
  /** An interactive bash on a terminal of its own. Resolves with its exit code. */
  shell(terminal: Terminal): Promise<number>;
  /** A connection to a port on the sandbox's loopback. Rejects if nothing listens there. */
  connect(port: number): Promise<Duplex>;
  /** Lets commands reach `handler`, which runs in the worker, at `url`. */
  serve(handler: RequestListener): Promise<{ url: string; close(): void }>;
  close(): Promise<void>;
}

export interface Terminal {
  input: Readable;
  output: Writable;
  columns: number;
  rows: number;
}

/** A private registry. The gateway adds the credential to read requests to its host; it never enters the sandbox. */
export interface Registry extends PrivateRegistry {
  password: string;
}

/** What a workspace's own repository holds. The run's commits are made anew there, so their messages stay behind. */
export interface History {
  /** The target branch. */
  branch: string;
  /** Commits of that branch. The history ends at the latest one that the workspace's commit holds. */
  tips: string[];
  /** The origin is asked for its tags once for each value of this. */
  tagsAsOf: number;
  /** What the change in the workspace was made on. Without it, there is no change yet. */
  base?: string;
  /** HEAD is then `base`, so that `git restore` undoes the change. */
  isUncommitted?: boolean;
}

export interface WorkspaceOptions {
  repository: Repository;
  commit: string;
  /** A commit near `commit` that many workspaces share, such as the run's base. */
  sharedCommit?: string;
  /**
   * Commits of the target branch. The latest that `commit` holds, or else `sharedCommit`, says where submodules and
   * LFS files come from.
   */
  targetTips?: string[];
  settings: RepoSettings;
  /** `read-only`: the checkout cannot be written, though `/tmp` can. */
  access: "write" | "read-only";
  /** Without it, the workspace's repository has one commit. */
  history?: History;
  /** What the agent may change. A file that is named here is committed even where it is ignored. */
  claims?: readonly string[];
  /**
   * The tracked files that `prepare` rewrites on the run's base. Where this is given, any other that it rewrites is out
   * of date because of the agent's work, and is committed if the claims cover it.
   */
  regenerated?: readonly string[];
  /** False skips `setup` and `prepare`, for agents that only read. */
  dependencies?: boolean;
  /** Hosts that `setup` may reach besides the package registries: `name`, `name:port` or `*.name`. */
  allowedHosts?: string[];
  onRefusedHost?: (host: string) => void;
  /** The toolchains and packages are installed, or one that is required could not be. Set-up comes next. */
  onToolchains?: (isInstalled: boolean) => void;
  onSetupOutput?: (text: string) => void;
  /** A command that installs programs under `~/.local`, such as an outside agent. It is cached across projects. */
  programs?: string;
  /** More such commands. The workspace opens without the programs of one that fails. */
  optionalPrograms?: { command: string; onFailure(reason: string): void }[];
  /** A container image to run in. */
  image?: string;
  registries?: Registry[];
  /** Test-only variables, for every command but `setup`. */
  secrets?: Record<string, string>;
  /** Other repositories, laid in read-only at `/reference/NAME`. */
  references?: { name: string; repository: Repository; commit: string }[];
  /** Stops the opening, or closes the workspace. */
  signal?: AbortSignal;
}

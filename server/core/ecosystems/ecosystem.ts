import type { PrivateRegistry } from "@/server/core/settings/environment";
import type { Gate } from "@/server/core/settings/repo-settings";
import type { Service } from "@/server/core/settings/service";
import type { FailureRules } from "./failure-rules";
import type { PackageIndex } from "./package-index";
import type { PackageManager } from "./package-manager";
import type { FilePattern } from "./paths";
import type { Patterns } from "./patterns";
import type { PinRules } from "./pin-rules";
import type { SourceRules } from "./source-rules";
import type { ManifestFormat } from "./structure/manifest-part";
import type { ToolRules } from "./tool-rules";

/**
 * All that is known of one language and its tools. Every member is required, so that the compiler finds an omission.
 * Null or an empty list says that the language has nothing of the kind. Only the rarer `patterns`, and the quirks of a
 * runner, may be left out.
 */
export interface Ecosystem {
  /** Tells apart two proposed gates of one name, as in `test:python`. */
  name: string;
  packages: PackageRules;
  proposal: ProposalRules | null;
  setup: SetupRules;
  /** The variables that its tools need in a sandbox. */
  env: Record<EnvOccasion, Variables>;
  registries: RegistryRules;
  toolchain: ToolchainRules;
  output: OutputRules;
  source: SourceRules | null;
  tools: ToolRules;
  failures: FailureRules;
  patterns: Patterns;
}

/** For every command; during set-up; while set-up may change lockfiles; after set-up; and in a container's image. */
export type EnvOccasion = "always" | "installing" | "relocking" | "offline" | "container";
export type Variables = Record<string, string>;

/** The files that say what a project depends on. */
export interface PackageRules {
  /** The files that people write. */
  manifests: FilePattern[];
  /** The direct dependencies in one of them: each one's name, and how it is written with its version. */
  dependenciesIn(fileName: string, text: string): [string, string][];
  /** The files that a package manager writes, by name. */
  lockfiles: Record<string, LockfileFormat>;
  /** The manifests that are read entry by entry, and so merge by structure. */
  formats: ManifestFormat[];
  index: PackageIndex | null;
  manager: PackageManager | null;
}

export interface LockfileFormat {
  /** May throw if the text is not in the format. */
  read(text: string): LockedPackage[];
  /** How two sides' entries are merged without the package manager, if they can be. */
  mergeAs: "json" | "lines" | null;
}

/** One version of a package that a lockfile holds. `source` is whatever else fixes its contents, such as a checksum. */
export interface LockedPackage {
  name: string;
  version: string;
  source: string;
}

/** Set-up and gates for a project whose millwright.yml names none. */
export interface ProposalRules {
  /** The files that show a folder to be a project in this language, and not just to hold its stray tests. */
  markers: string[];
  /** The files whose text `propose` needs, besides manifests. */
  reads: FilePattern[];
  /** By file, what makes a folder's build take in the folders below it. */
  workspaceSigns: Record<string, RegExp>;
  /** Whether a part's tests drive the whole app, which has to be built and started first. */
  drivesApp?(read: ProjectFolder["read"]): boolean;
  propose(folder: ProjectFolder): ProposedSetup | null;
}

/** Each member means what the same key of millwright.yml does. Commands run in the project's folder. */
export interface ProposedSetup {
  setup: string | null;
  gates: Gate[];
  prepare?: string;
  packages?: string[];
  env?: Variables;
  services?: Service[];
}

/** One folder of a repository. Paths are relative to it. */
export interface ProjectFolder {
  paths: string[];
  read(path: string): string | undefined;
  /** The commands of the gates that millwright.yml declares, if it does. Set-up then serves those. */
  declaredCommands: string | null;
  /** The set-up that millwright.yml declares, if it does. Gates must then do with what that installs. */
  declaredSetup?: string;
  declaredPrepare?: string;
  /** The single commands that the project's CI runs in this folder, in order, with make's and just's recipes written out. */
  ciCommands: string[];
  isTestPath(path: string): boolean;
}

/** How dependencies are installed into a layer that many workspaces share. */
export interface SetupRules {
  /** The commands that do nothing but install, so that what they read of the project is known. */
  installCommands: RegExp[];
  /** Replacements that leave an install command free to bring its lockfile up to date. */
  unfreeze: [RegExp, string][];
  /** Bash functions for set-up and for the commands below. They may call `has PROGRAM`. */
  shellFunctions: string;
  /** Commands that provide the package managers which set-up calls. */
  provideTools(project: SetupProject): Promise<string[]>;
  /** Files that set-up may run, so that the files which they name count among its inputs. */
  scripts: FilePattern[];
  /** Files besides manifests that set-up may read or write without a warning. */
  packaging: FilePattern[];
  installHooks: InstallHooks | null;
  virtualEnvironment: VirtualEnvironment | null;
  /** A command that fills a compiler's cache in the layer, for a project with a file whose name has this ending. */
  warmUp: { ending: string; command: string } | null;
}

/** A commit and the set-up command that is about to run on it. */
export interface SetupProject {
  command: string;
  /** Whether the command names a program. `program` is a regular expression's source. */
  calls(program: string): boolean;
  onlyInstalls(): boolean;
  /** The paths of its manifests and lockfiles. */
  manifests: string[];
  has(path: string): boolean;
  readText(path: string): Promise<string | undefined>;
  readJson(path: string): Promise<unknown>;
}

/** Scripts in a project's manifest that its package manager runs while it installs. */
export interface InstallHooks {
  manifest: string;
  /** Matches each of them in the manifest's text. */
  pattern: RegExp;
  /** A command that succeeds if installing may run or copy the project's own code. */
  detect: string;
  /** Takes the hooks that build the project out of the layer, in the order in which they must run. */
  deferBuilds(project: SetupProject): Promise<DeferredBuild[]>;
}

/** The layer is installed with `text` as the manifest at `path`, and each checkout runs `command`. */
export interface DeferredBuild {
  path: string;
  text: string;
  command: string | null;
}

/** A folder outside the checkout that holds the dependencies and, as links or copies, the project's own packages. */
export interface VirtualEnvironment {
  isNeeded(setup: string, manifests: string[]): boolean;
  env: Variables;
  /** The commands before and after set-up. The second turns copies of the project's packages into links. */
  create: string;
  linkOwnPackages: string;
  /** A command that prints `link` or `copy` for each of the project's packages that is installed. */
  describeOwnPackages: string;
  /** The code that linking reads only to find a version number, and the metadata that installing reads. */
  code: RegExp;
  metadata: RegExp;
  /** The files whose presence decides what a link covers. */
  linkedFiles(files: ReadonlyMap<string, unknown>): string[];
}

/** Where packages come from. */
export interface RegistryRules {
  /** The public hosts that set-up may always read from. */
  hosts: string[];
  /** The variables that point its tools at the gateway, besides the usual ones. */
  gatewayEnv(gateway: { proxy: string; certificate: string }): Variables;
  /** Points its tools at the registries that the host's use, and at the project's. No credential may be copied. */
  configure: ((host: HostConfig, registries: PrivateRegistry[]) => RegistrySettings) | null;
  /** Why the gateway must not pass on this page, such as a stranger's package with a private one's name. */
  whyWithhold: ((target: URL, registries: PrivateRegistry[], read: PageReader) => Promise<Withheld | null>) | null;
}

/** The worker's machine. `read` joins the texts of those files that exist, and understands `~`. */
export interface HostConfig {
  env: Record<string, string | undefined>;
  execPath: string;
  read(...paths: (string | undefined)[]): string;
}

/** The gateway allows every address that these hold. */
export interface RegistrySettings {
  /** An empty variable is left unset. */
  env: Variables;
  /** By path in the sandbox's home folder. */
  files: Record<string, string>;
}

export type PageReader = (url: URL) => Promise<{ status: number; text: string }>;
export type Withheld = { status: number; reason: string };

/** What a sandbox gets of the host's compilers and interpreters. */
export interface ToolchainRules {
  /** Programs that come with a folder of their own. */
  programs: ToolchainProgram[];
  /** Programs that are one file. */
  singleFiles: string[];
  /** By program, the conda-forge package that is installed when a command calls it and the machine lacks it. */
  packages: Record<string, string>;
  /** A version manager's program, and its folder in a person's home, which no sandbox may see. */
  shim: { program: string; folder: string } | null;
  /** What the programs need of /etc: a path there, or a pattern for names. */
  etc: (string | RegExp)[];
  /** Where set-up installs programs, under the sandbox's home folder. */
  binFolders: string[];
  /** The programs whose version a repository can choose. */
  pins: PinRules[] | null;
}

export interface ToolchainProgram {
  name: string;
  alias?: string;
  /** The arguments that make it print where its file or its root folder is, for when a shim hides that. */
  locate: { args: string[]; prints: "file" | "root" } | null;
}

/** What its tools write and print. */
export interface OutputRules {
  /** Patterns, as in .gitignore, that are committed only where a claim names the file. */
  litter: string[];
  /** Folders that are litter at the root and beside a manifest, unless the project keeps files in them. */
  buildFolders: { name: string; beside: string | null }[];
  /** Folders of installed or compiled code, which searches pass over. */
  installFolders: string[];
  /** Committed files that do not count towards a diff's size. */
  generated: FilePattern[];
  /** Text that differs between two runs of one failure, such as a process's id. */
  noise: RegExp[];
}

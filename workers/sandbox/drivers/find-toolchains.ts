import { execFile } from "node:child_process";
import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, delimiter, dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { LRUCache } from "lru-cache";
import { ECOSYSTEMS } from "@/server/core/ecosystems";
import type { ToolchainProgram } from "@/server/core/ecosystems/ecosystem";
import type { PinRules } from "@/server/core/ecosystems/pin-rules";
import {
  chooseInstalled,
  describeGap,
  PINNABLE,
  serves,
  type WantedVersion,
  type WantedVersions,
} from "@/server/core/toolchains/choose-version";
import type { InstalledVersions } from "@/server/core/toolchains/plan-installs";
import { homeDir } from "@/server/platform/paths";
import { hashOf } from "../store/hash-of";
import { SERVER_FOLDERS } from "./driver";
import { printVersion, versionsIn } from "./print-versions";
import { isWithin, SYSTEM_FOLDERS } from "./system-mounts";

export interface Toolchains {
  key: string;
  versions: InstalledVersions;
  env: { PATH: string };
  has(program: string): boolean;
  /** Host paths to lay in, each at the same place. */
  mounts: string[];
  links: Record<string, string>;
}

const LINKS_FOLDER = "/millwright/bin";
const FULL_VERSION = /^\d+\.\d+\.\d+$/;
const SYSTEM_PATH = ["/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin"];

const PROGRAMS = ECOSYSTEMS.flatMap(({ toolchain }) => toolchain.programs);
const SINGLE_FILES = ["git", ...ECOSYSTEMS.flatMap(({ toolchain }) => toolchain.singleFiles), "rg", "redis-server"];
const SHIMS = ECOSYSTEMS.flatMap(({ toolchain }) => toolchain.shim ?? []);

const found = new LRUCache<string, Toolchains, WantedVersions>({
  max: 100,
  fetchMethod: (_request, _stale, { context }) => search(context),
  ignoreFetchAbort: true,
});

const answers = new LRUCache<string, { output?: string }, string[]>({
  max: 1_000,
  fetchMethod: async (_key, _stale, { context: [program = "", ...args] }) => ({
    output: await outputOf(program, args),
  }),
  ignoreFetchAbort: true,
});

/** The host's toolchains, in the versions asked for where it has them. */
export async function findToolchains(wanted: WantedVersions): Promise<Toolchains> {
  const request = JSON.stringify([process.env.PATH, homedir(), wanted]);
  const toolchains = await found.forceFetch(request, { context: wanted });
  const isMissing = PINNABLE.some((tool) => {
    const [wants, has] = [wanted[tool.program], toolchains.versions[tool.program]];
    return wants && !(has?.isComplete && serves(tool, wants, has.version));
  });
  // A version that is missing now may be installed by the time of the next try.
  if (isMissing) found.delete(request);
  return toolchains;
}

async function search(wanted: WantedVersions): Promise<Toolchains> {
  const located = await Promise.all(PROGRAMS.map(async (program) => [program.name, await locate(program)] as const));
  const programs = new Map(located.flatMap(([name, path]) => (path ? [[name, path] as const] : [])));
  const versions: InstalledVersions = {};
  for (const tool of PINNABLE) {
    const wants = wanted[tool.program];
    const chosen = wants && (await chooseProgram(tool, wants, programs.get(tool.program) ?? inSystem(tool.program)));
    if (!chosen) continue;
    versions[tool.program] = chosen;
    // A program that is only looked for in the system's folders is there in every sandbox.
    if (programs.has(tool.program) || chosen.path !== inSystem(tool.program)) programs.set(tool.program, chosen.path);
  }
  const roots = [...programs.values()].map((path) => dirname(dirname(path))).filter(isOwnTree);
  for (const name of SINGLE_FILES) {
    const path = onPath(name);
    if (path && !isShim(path)) programs.set(name, path);
  }
  const files = [...programs.values()].filter((path) => !roots.some((root) => isWithin(path, root)));
  // A git that is not the system's needs its libraries and helpers. The other programs beside it stay off the PATH.
  const git = programs.get("git");
  const gitRoot = git && dirname(dirname(git));
  if (gitRoot && isOwnTree(gitRoot) && existsSync(join(gitRoot, "libexec/git-core"))) files.push(gitRoot);
  const links = new Map(programs);
  for (const { name, alias } of PROGRAMS) {
    const path = programs.get(name);
    if (alias && path) links.set(alias, path);
  }
  return {
    key: hashOf([...programs].map(([name, path]) => [name, path, statSync(path).size, statSync(path).mtimeMs])),
    env: { PATH: [LINKS_FOLDER, ...roots.map((root) => join(root, "bin")), ...SYSTEM_PATH].join(":") },
    has: (name) =>
      links.has(name) ||
      [...roots.map((root) => join(root, "bin")), ...serverFolders()].some((folder) =>
        existsSync(join(folder, name)),
      ) ||
      inSystem(name) !== undefined,
    versions,
    mounts: [...new Set([...roots, ...files])].filter((path) => !isSystem(path)),
    links: Object.fromEntries([...links].map(([name, path]) => [`${LINKS_FOLDER}/${name}`, path])),
  };
}

/** False for a folder such as `~/.local`, which holds a person's data beside the programs. */
function isOwnTree(root: string): boolean {
  const personal = [".local", ...SHIMS.map(({ folder }) => folder)].map((folder) => join(homedir(), folder));
  const shared = ["/", "/usr", "/usr/local", "/opt", ...personal];
  return !shared.includes(root) && !isWithin(homedir(), root) && !isWithin(homeDir(), root);
}

export function isSystem(path: string): boolean {
  return SYSTEM_FOLDERS.some((folder) => isWithin(path, folder));
}

/** A link that leads out of the system's folders leads nowhere in a sandbox. */
function inSystem(name: string): string | undefined {
  const paths = SYSTEM_PATH.map((folder) => join(folder, name)).filter((path) => existsSync(path));
  return paths.map((path) => realpathSync(path)).find(isSystem);
}

function serverFolders(): string[] {
  return SERVER_FOLDERS.split(" ").flatMap((pattern) => {
    const [start = "", end = ""] = pattern.split("*");
    return entriesOf(dirname(`${start}x`)).flatMap((path) => (path.startsWith(start) ? path + end : []));
  });
}

export function onPath(name: string): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter).filter((folder) => folder.startsWith("/"));
  const path = folders.map((folder) => join(folder, name)).find((candidate) => existsSync(candidate));
  return path && realpathSync(path);
}

function isShim(path: string): boolean {
  if (/shim|^\/snap\/|\/(mise|snap)$/.test(path)) return true;
  return SHIMS.some(({ program, folder }) => basename(path) === program || path.includes(`/${folder}/bin/`));
}

async function locate({ name, locate: question }: ToolchainProgram): Promise<string | undefined> {
  const path = onPath(name);
  if (!path || !isShim(path)) return path;
  const answer = question ? await answerOf(path, [name, ...question.args]) : undefined;
  const program = answer && (question?.prints === "root" ? join(answer, "bin", name) : answer);
  return program && existsSync(program) ? realpathSync(program) : undefined;
}

interface InstalledProgram {
  path: string;
  version: string;
  isComplete: boolean;
}

/** The usual program, unless another of the host's is nearer to what is wanted. */
async function chooseProgram(
  tool: PinRules,
  wanted: WantedVersion,
  path: string | undefined,
): Promise<InstalledProgram | undefined> {
  const usual = path ? await examine(tool, path) : undefined;
  if (usual?.isComplete && !describeGap(tool, wanted, usual.version)) return usual;
  const installed = [usual, ...(await otherVersions(tool))].filter((program) => program !== undefined);
  for (const programs of [installed.filter(({ isComplete }) => isComplete), installed]) {
    const chosen = chooseInstalled(
      tool,
      wanted,
      programs.map(({ version }) => version),
    );
    if (chosen) return programs.find(({ version }) => version === chosen);
  }
  return usual;
}

function otherVersions(tool: PinRules): Promise<(InstalledProgram | undefined)[]> {
  const system = entriesOf("/usr/bin").filter((path) => tool.systemNames?.test(basename(path)));
  const roots = tool.folders.flatMap((folder) => entriesOf(resolve(homedir(), folder)));
  const managed = roots.map((root) => {
    const path = join(root, "bin", tool.program);
    if (!existsSync(path)) return undefined;
    const version = tool.versionIn(basename(root)) ?? "";
    const real = realpathSync(path);
    return FULL_VERSION.test(version) ? { path: real, version, isComplete: true } : examine(tool, real);
  });
  return Promise.all([...system.map((path) => examine(tool, path)), ...managed]);
}

async function examine(tool: PinRules, path: string): Promise<InstalledProgram | undefined> {
  const found = versionsIn((await answerOf(path, ["sh", "-c", printVersion(tool, path)])) ?? "")[tool.program];
  return found && { ...found, path };
}

/** A program is asked again once its file has changed. */
async function answerOf(path: string, command: string[]): Promise<string | undefined> {
  const key = JSON.stringify([
    command,
    process.env.PATH,
    homedir(),
    statSync(path, { throwIfNoEntry: false })?.mtimeMs,
  ]);
  const { output } = await answers.forceFetch(key, { context: command });
  return output;
}

function entriesOf(folder: string): string[] {
  return existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];
}

/** Asked in `/`, so that no repository's version file has a say. */
function outputOf(program: string, args: string[]): Promise<string | undefined> {
  return promisify(execFile)(program, args, { cwd: "/", timeout: 30_000 }).then(
    ({ stdout }) => stdout.trim(),
    () => undefined,
  );
}

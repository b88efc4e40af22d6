import { execFile } from "node:child_process";
import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, delimiter, dirname, join } from "node:path";
import { promisify } from "node:util";
import { LRUCache } from "lru-cache";
import { ECOSYSTEMS } from "@/server/core/ecosystems";
import type { PinRules, ToolchainProgram } from "@/server/core/ecosystems/ecosystem";
import { homeDir } from "@/server/platform/paths";
import { hashOf } from "../store/hash-of";
import { closestVersion, type InstalledVersions, PINNABLE, type WantedVersions } from "./match-version";
import { isWithin, SYSTEM_FOLDERS } from "./system-mounts";

export interface Toolchains {
  key: string;
  versions: InstalledVersions;
  env: { PATH: string };
  /** Host paths to lay in, each at the same place. */
  mounts: string[];
  links: Record<string, string>;
}

const LINKS_FOLDER = "/millwright/bin";
const FULL_VERSION = /\d+\.\d+\.\d+/;
const SYSTEM_PATH = ["/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin"];

const PROGRAMS = ECOSYSTEMS.flatMap(({ toolchain }) => toolchain.programs);
const SINGLE_FILES = ["git", ...ECOSYSTEMS.flatMap(({ toolchain }) => toolchain.singleFiles), "rg", "redis-server"];
const SHIMS = ECOSYSTEMS.flatMap(({ toolchain }) => toolchain.shim ?? []);

const found = new LRUCache<string, Toolchains, WantedVersions>({
  max: 100,
  fetchMethod: (_request, _stale, { context }) => search(context),
  ignoreFetchAbort: true,
});

/** The host's toolchains, in the versions asked for where it has them. */
export async function findToolchains(wanted: WantedVersions): Promise<Toolchains> {
  const request = JSON.stringify([process.env.PATH, PINNABLE.map(({ name }) => wanted[name]?.version)]);
  const toolchains = await found.forceFetch(request, { context: wanted });
  const isMissing = PINNABLE.some((tool) => {
    const pin = wanted[tool.name];
    return pin && !closestVersion(tool, pin.version, [toolchains.versions[tool.name] ?? ""]);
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
    const version = wanted[tool.name]?.version;
    if (!version) continue;
    const installed = await installedVersions(tool, programs.get(tool.program));
    const chosen = closestVersion(tool, version, [...installed.keys()]) ?? [...installed.keys()][0];
    if (!chosen) continue;
    versions[tool.name] = chosen;
    programs.set(tool.program, installed.get(chosen) as string);
  }
  const roots = [...programs.values()].map((path) => dirname(dirname(path))).filter(isOwnTree);
  for (const name of SINGLE_FILES) {
    const path = onPath(name);
    if (path && !isShim(path)) programs.set(name, path);
  }
  const files = [...programs.values()].filter((path) => !roots.some((root) => isWithin(path, root)));
  const links = new Map(programs);
  for (const { name, alias } of PROGRAMS) {
    const path = programs.get(name);
    if (alias && path) links.set(alias, path);
  }
  const outside = (path: string): boolean => !SYSTEM_FOLDERS.some((folder) => isWithin(path, folder));
  return {
    key: hashOf([...programs].map(([name, path]) => [name, path, statSync(path).size, statSync(path).mtimeMs])),
    env: { PATH: [LINKS_FOLDER, ...roots.map((root) => join(root, "bin")), ...SYSTEM_PATH].join(":") },
    versions,
    mounts: [...new Set([...roots, ...files])].filter(outside),
    links: Object.fromEntries([...links].map(([name, path]) => [`${LINKS_FOLDER}/${name}`, path])),
  };
}

/** False for a folder such as `~/.local`, which holds a person's data beside the programs. */
function isOwnTree(root: string): boolean {
  const personal = [".local", ...SHIMS.map(({ folder }) => folder)].map((folder) => join(homedir(), folder));
  const shared = ["/", "/usr", "/usr/local", "/opt", ...personal];
  return !shared.includes(root) && !isWithin(homedir(), root) && !isWithin(homeDir(), root);
}

function onPath(name: string): string | undefined {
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
  const answer = question ? await outputOf(name, question.args) : undefined;
  const program = answer && (question?.prints === "root" ? join(answer, "bin", name) : answer);
  return program && existsSync(program) ? realpathSync(program) : undefined;
}

/** Programs by their version, the default one first. */
async function installedVersions(tool: PinRules, usual: string | undefined): Promise<Map<string, string>> {
  const installed = new Map<string, string>();
  const system = entriesOf("/usr/bin").filter((path) => tool.systemNames?.test(basename(path)));
  for (const program of usual ? [usual, ...system] : system) {
    const version = (await outputOf(program, ["--version"]))?.match(FULL_VERSION)?.[0];
    if (version && !installed.has(version)) installed.set(version, program);
  }
  for (const root of tool.folders.flatMap((folder) => entriesOf(join(homedir(), folder)))) {
    const version = tool.versionIn(basename(root))?.match(FULL_VERSION)?.[0];
    const program = join(root, "bin", tool.program);
    if (version && !installed.has(version) && existsSync(program)) installed.set(version, realpathSync(program));
  }
  return installed;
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

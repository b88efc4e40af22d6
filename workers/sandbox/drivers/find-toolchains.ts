import { execFile } from "node:child_process";
import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, delimiter, dirname, join } from "node:path";
import { promisify } from "node:util";
import { homeDir } from "@/server/platform/paths";
import { hashOf } from "../store/hash-of";
import type { Driver, WantedVersions } from "./driver";
import { closestVersion } from "./match-version";
import { isWithin, SYSTEM_FOLDERS } from "./system-mounts";

export interface Toolchains extends Pick<Driver, "key" | "versions"> {
  env: { PATH: string };
  /** Host paths to lay in, each at the same place. */
  mounts: string[];
  links: Record<string, string>;
}

const LINKS_FOLDER = "/millwright/bin";
const SYSTEM_PATH = ["/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin"];

/** Programs that come with a tree of their own, and how to ask one where it is when a version manager's shim hides it. */
const TREES: Record<string, { ask?: string[]; answerIsRoot?: boolean }> = {
  node: { ask: ["-p", "process.execPath"] },
  python3: { ask: ["-Sc", "import sys; print(getattr(sys, '_base_executable', sys.executable))"] },
  go: { ask: ["env", "GOROOT"], answerIsRoot: true },
  rustc: { ask: ["--print", "sysroot"], answerIsRoot: true },
  java: {},
  mvn: {},
};
const SINGLE_FILES = ["git", "uv", "uvx", "bun", "deno", "rg", "redis-server"];

/** Where version managers keep their versions, under the home folder. */
const VERSION_FOLDERS = {
  node: [".nvm/versions/node", ".volta/tools/image/node", ".asdf/installs/nodejs", ".local/share/mise/installs/node"],
  python: [".pyenv/versions", ".asdf/installs/python", ".local/share/mise/installs/python", ".local/share/uv/python"],
};
const PROGRAMS = { node: "node", python: "python3" } as const;

const found = new Map<string, Promise<Toolchains>>();

/** The host's toolchains, in the versions asked for where it has them. */
export function findToolchains(wanted: WantedVersions): Promise<Toolchains> {
  const request = JSON.stringify([process.env.PATH, wanted.node?.version, wanted.python?.version]);
  const toolchains = found.get(request) ?? search(wanted);
  found.set(request, toolchains);
  // A version that is missing now may be installed by the time of the next try.
  return toolchains.then((result) => {
    const tools = Object.keys(wanted) as (keyof WantedVersions)[];
    if (tools.some((tool) => !closestVersion(tool, wanted[tool]?.version ?? "", [result.versions[tool] ?? ""]))) {
      found.delete(request);
    }
    return result;
  });
}

async function search(wanted: WantedVersions): Promise<Toolchains> {
  const located = await Promise.all(Object.keys(TREES).map(async (name) => [name, await locate(name)] as const));
  const programs = new Map(located.flatMap(([name, path]) => (path ? [[name, path] as const] : [])));
  const versions: Toolchains["versions"] = {};
  for (const tool of ["node", "python"] as const) {
    const version = wanted[tool]?.version;
    if (!version) continue;
    const installed = await installedVersions(tool, programs.get(PROGRAMS[tool]));
    const chosen = closestVersion(tool, version, [...installed.keys()]) ?? [...installed.keys()][0];
    if (!chosen) continue;
    versions[tool] = chosen;
    programs.set(PROGRAMS[tool], installed.get(chosen) as string);
  }
  const roots = [...programs.values()].map((path) => dirname(dirname(path))).filter(isOwnTree);
  for (const name of SINGLE_FILES) {
    const path = onPath(name);
    if (path && !isShim(path)) programs.set(name, path);
  }
  const files = [...programs.values()].filter((path) => !roots.some((root) => isWithin(path, root)));
  const python = programs.get("python3");
  const links = python ? new Map(programs).set("python", python) : programs;
  const outside = (path: string): boolean => !SYSTEM_FOLDERS.some((folder) => isWithin(path, folder));
  return {
    key: hashOf([...programs].map(([name, path]) => [name, path, statSync(path).size, statSync(path).mtimeMs])),
    env: { PATH: [LINKS_FOLDER, ...roots.map((root) => join(root, "bin")), ...SYSTEM_PATH].join(":") },
    versions,
    mounts: [...new Set([...roots, ...files])].filter(outside),
    links: Object.fromEntries([...links].map(([name, path]) => [`${LINKS_FOLDER}/${name}`, path])),
  };
}

/** Not a folder such as `~/.local` or `~/.cargo`, which holds a person's data beside the programs. */
function isOwnTree(root: string): boolean {
  const shared = ["/", "/usr", "/usr/local", "/opt", join(homedir(), ".local"), join(homedir(), ".cargo")];
  return !shared.includes(root) && !isWithin(homedir(), root) && !isWithin(homeDir(), root);
}

function onPath(name: string): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter).filter((folder) => folder.startsWith("/"));
  const path = folders.map((folder) => join(folder, name)).find((candidate) => existsSync(candidate));
  return path && realpathSync(path);
}

function isShim(path: string): boolean {
  return /shim|\/\.cargo\/bin\/|^\/snap\//.test(path) || ["rustup", "mise", "snap"].includes(basename(path));
}

async function locate(name: string): Promise<string | undefined> {
  const path = onPath(name);
  if (!path || !isShim(path)) return path;
  const { ask, answerIsRoot } = TREES[name] ?? {};
  const answer = ask && (await outputOf(name, ask));
  const program = answer && (answerIsRoot ? join(answer, "bin", name) : answer);
  return program && existsSync(program) ? realpathSync(program) : undefined;
}

/** Programs by their version, the default one first. */
async function installedVersions(tool: keyof WantedVersions, usual: string | undefined): Promise<Map<string, string>> {
  const installed = new Map<string, string>();
  const system = entriesOf("/usr/bin").filter((path) => tool === "python" && /\/python3\.\d+$/.test(path));
  for (const program of usual ? [usual, ...system] : system) {
    const version = (await outputOf(program, ["--version"]))?.match(/\d+\.\d+\.\d+/)?.[0];
    if (version && !installed.has(version)) installed.set(version, program);
  }
  for (const root of VERSION_FOLDERS[tool].flatMap((folder) => entriesOf(join(homedir(), folder)))) {
    const version = basename(root).match(/^(?:v|cpython-)?(\d+\.\d+\.\d+)/)?.[1];
    const program = join(root, "bin", PROGRAMS[tool]);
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

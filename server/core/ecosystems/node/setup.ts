import type { SetupProject, SetupRules } from "../ecosystem";
import { inFolder } from "../paths";
import { asObject } from "../read-config";
import { deferBuilds, installsOf } from "./install-scripts";
import { MANIFEST } from "./package-scripts";
import { PROGRAM_FUNCTIONS } from "./test-programs";

const SHELL_FUNCTIONS = `
# Corepack would write beside node, which is read-only. provide_npm_tool installs the pinned package manager instead.
corepack() { case $1 in enable | prepare | install) ;; *) "$@" ;; esac; }
export -f corepack

has_without_corepack() { has "$1" && ! realpath "$(command -v "$1")" | grep -q corepack; }

# provide_npm_tool PROGRAM PACKAGE@VERSION [pinned]
provide_npm_tool() {
  [ -x "$HOME/.local/bin/$1" ] || { [ -z "$3" ] && has_without_corepack "$1"; } || (cd / && npm install --global --silent --allow-scripts="\${2%@*}" "$2")
}

share_registry_with_yarn() {
  local registry=$(sed -n 's/^registry=//p' "$HOME/.npmrc" 2>/dev/null)
  [ -z "$registry" ] || echo "npmRegistryServer: $registry" >"$HOME/.yarnrc.yml"
}
${PROGRAM_FUNCTIONS}`;

export const nodeSetup: SetupRules = {
  installCommands: [
    /^(corepack|(npm|pnpm|bun) (ci|install|i|pkg|config))( .*)?$/,
    /^provide_(mongod|chromium|playwright_browser)\b/,
    /^yarn( install)?( -.*)?$/,
    /^sed .* package\.json$/,
  ],
  unfreeze: [
    [/\bnpm (ci|clean-install)\b/g, "npm install"],
    [/\bbun ci\b/g, "bun install"],
    [/ --(frozen-lockfile|pure-lockfile|immutable)(?![\w=-])/g, ""],
    [/\bpnpm (install|i)\b/g, "pnpm install --no-frozen-lockfile"],
  ],
  shellFunctions: SHELL_FUNCTIONS,
  provideTools,
  scripts: ["package.json", /^[^/]+\.[cm]?[jt]s$/],
  packaging: [/(^|\/)(\.yarn\/|\.pnp\.|bun\.lockb$|tsconfig\.json$|\.pnpmfile\.cjs$)/],
  installHooks: {
    manifest: "package.json",
    pattern: /"((pre|post)?install|prepare|prepublish)"\s*:\s*"(\\.|[^"\\])*"/g,
    detect: `git grep -qE '"(file:|((pre|post)?install|prepare|prepublish)")' -- '*package.json'`,
    deferBuilds,
  },
  virtualEnvironment: null,
  warmUp: null,
};

/** By the version of a lockfile's format, the release that writes it. */
const PNPM_RELEASES: Record<string, number> = { "5": 7, "6": 8 };
const YARN_RELEASES: Record<string, number> = { "4": 2, "5": 3, "6": 3 };
/** Bun's types have its version, so the locked ones show what the project last ran on. Before 1.2 it had no bun.lock. */
const BUN_OF_LOCKED_TYPES = /^\{\s*"lockfileVersion": 1,[\s\S]*?"bun-types@(1\.(?:[2-9]|\d\d)\.\d+)"/;

async function provideTools({ command, calls, readJson, readText }: SetupProject): Promise<string[]> {
  const folders = ["", ...installsOf(command).keys()];
  const manifests = await Promise.all(
    folders.map(async (folder) => asObject(await readJson(inFolder(folder, MANIFEST)))),
  );
  const pins = manifests.map(({ packageManager }) => String(packageManager)).join("\n");
  const pinOf = (tool: string): string | undefined => new RegExp(`^${tool}@(\\d[\\w.-]*)`, "m").exec(pins)?.[1];
  const find = async (path: string, line: RegExp): Promise<string | undefined> => {
    const texts = await Promise.all(folders.map((folder) => readText(inFolder(folder, path))));
    return texts.map((text) => line.exec(text ?? "")?.[1]).find(Boolean);
  };
  const [pnpm, yarn, bun] = ["pnpm", "yarn", "bun"].map(pinOf);
  const steps: string[] = [];
  if (pnpm) steps.push(`provide_npm_tool pnpm pnpm@${pnpm} pinned`);
  else if (calls("pnpm")) {
    const format = await find("pnpm-lock.yaml", /lockfileVersion: '?(\d)/);
    steps.push(`provide_npm_tool pnpm pnpm@${PNPM_RELEASES[format ?? ""] ?? 10}`);
  }
  if (yarn) steps.push(`provide_npm_tool yarn ${yarn.startsWith("1.") ? "yarn" : "@yarnpkg/cli-dist"}@${yarn} pinned`);
  else if (calls("yarn")) {
    const format = await find("yarn.lock", /^__metadata:\s+version: (\d+)/m);
    steps.push(`provide_npm_tool yarn ${format ? `@yarnpkg/cli-dist@${YARN_RELEASES[format] ?? 4} pinned` : "yarn@1"}`);
  }
  if (calls("bun")) {
    const pin =
      bun ?? (await find(".bun-version", /^\s*v?(\d[\d.]*)/)) ?? (await find(".tool-versions", /^bun +(\d[\d.]*)/m));
    const locked = await find("bun.lock", BUN_OF_LOCKED_TYPES);
    steps.push(`provide_npm_tool bun bun@${pin ? `${pin} pinned` : (locked ?? 1)}`);
  }
  // Yarn from version 2 does not read .npmrc.
  return calls("yarn") ? [...steps, "share_registry_with_yarn"] : steps;
}

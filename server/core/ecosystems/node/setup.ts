import type { InstallHooks, SetupProject, SetupRules } from "../ecosystem";
import { asObject } from "../read-config";

const SHELL_FUNCTIONS = `
# Corepack would write beside node, which is read-only. provide_npm_tool installs the pinned package manager instead.
corepack() { case $1 in enable | prepare | install) ;; *) "$@" ;; esac; }
export -f corepack

has_without_corepack() { has "$1" && ! realpath "$(command -v "$1")" | grep -q corepack; }

# provide_npm_tool PROGRAM PACKAGE@VERSION [pinned]
provide_npm_tool() {
  [ -x "$HOME/.local/bin/$1" ] || { [ -z "$3" ] && has_without_corepack "$1"; } || (cd / && npm install --global --silent "$2")
}`;

export const nodeSetup: SetupRules = {
  installCommands: [
    /^(corepack|(npm|pnpm) (ci|install|i|pkg|config))( .*)?$/,
    /^yarn( install)?( -.*)?$/,
    /^sed .* package\.json$/,
  ],
  unfreeze: [
    [/\bnpm (ci|clean-install)\b/g, "npm install"],
    [/ --(frozen-lockfile|pure-lockfile|immutable)(?![\w=-])/g, ""],
    [/\bpnpm (install|i)\b/g, "pnpm install --no-frozen-lockfile"],
  ],
  shellFunctions: SHELL_FUNCTIONS,
  provideTools,
  scripts: ["package.json", /^[^/]+\.[cm]?[jt]s$/],
  packaging: [],
  installHooks: {
    manifest: "package.json",
    pattern: /"((pre|post)?install|prepare|prepublish)"\s*:\s*"(\\.|[^"\\])*"/g,
    detect: `git grep -qE '"(file:|((pre|post)?install|prepare|prepublish)")' -- '*package.json'`,
    deferBuild,
  },
  virtualEnvironment: null,
  warmUp: null,
};

async function provideTools({ calls, readJson, readText }: SetupProject): Promise<string[]> {
  const { packageManager } = asObject(await readJson("package.json"));
  const [, pinnedTool, pin] = /^(\w+)@(\d[\w.-]*)/.exec(typeof packageManager === "string" ? packageManager : "") ?? [];
  const steps: string[] = [];
  if (pinnedTool === "pnpm") steps.push(`provide_npm_tool pnpm pnpm@${pin} pinned`);
  else if (calls("pnpm")) {
    const format = (await readText("pnpm-lock.yaml"))?.match(/lockfileVersion: '?(\d)/)?.[1];
    steps.push(`provide_npm_tool pnpm pnpm@${{ "5": 7, "6": 8 }[format ?? ""] ?? 10}`);
  }
  if (pinnedTool === "yarn") {
    steps.push(`provide_npm_tool yarn ${pin?.startsWith("1.") ? "yarn" : "@yarnpkg/cli-dist"}@${pin} pinned`);
  } else if (calls("yarn")) steps.push("provide_npm_tool yarn yarn@1");
  if (calls("bun")) steps.push(`provide_npm_tool bun bun@${pinnedTool === "bun" ? pin : 1}`);
  return steps;
}

/** Installing runs the project's own `prepare` script, which mostly builds its source, and that is no dependency. */
async function deferBuild({
  command,
  has,
  onlyInstalls,
  readJson,
}: SetupProject): ReturnType<InstallHooks["deferBuild"]> {
  const installs = /^(corepack [^&]*&&\s*)?(npm|pnpm|yarn)\b/.test(command);
  if (!installs || /--(ignore-scripts|prefix|dir)/.test(command) || has(".yarnrc.yml")) return null;
  const manifest = asObject(await readJson("package.json"));
  const { prepare, preprepare: _before, postprepare: _after, ...scripts } = asObject(manifest.scripts);
  if (typeof prepare !== "string" || !onlyInstalls()) return null;
  // Git hooks have no place in a sandbox.
  const onlyInstallsHooks = /husky|lefthook|simple-git-hooks|core\.hooksPath/.test(prepare) && !/&&|;/.test(prepare);
  return { text: JSON.stringify({ ...manifest, scripts }), command: onlyInstallsHooks ? null : "npm run prepare" };
}

import { posix } from "node:path";
import { parseShell } from "@/server/core/shell/parse-shell";
import { runIn } from "@/server/core/shell/run-in";
import { valuesOf } from "@/server/core/shell/words";
import { quote } from "@/server/core/text/quote";
import type { DeferredBuild, SetupProject } from "../ecosystem";
import { inFolder, within } from "../paths";
import { inBuildOrder, memberFolders, type NodePackage, readPackage } from "./node-package";
import { MANAGER, MANIFEST } from "./package-scripts";
import { WITHOUT_SCHEMA_ENGINE } from "./propose-needs";
import { kindOf, leavesOf, programLine, type ScriptStep, splitScript } from "./script-steps";

/** Where a step of an install script runs: nowhere, in the layer, or in each checkout. */
type Place = "nowhere" | "layer" | "checkout";

const GIT_HOOKS =
  /^(husky|lefthook|simple-git-hooks|is-ci|pre-commit|ghooks|safe-publish-latest|(not-)?in-publish)\b|core\.hooksPath/;
const CHANGES_DEPENDENCIES =
  /^(patch-package|ts-patch|node-gyp|node-pre-gyp|prebuild-install|(playwright|cypress|puppeteer browsers) install)\b/;
const INSTALLS = /^(npm|pnpm|bun)( --?\S+( [^-\s]\S*)?)* (ci|install|i)\b|^yarn( install)?( -.*)?$/;
const BUILDS =
  /^(tsup|tsdown|rollup|unbuild|webpack|babel|vite build|nux[it] prepare|svelte-kit sync|astro sync|wxt prepare|fumadocs-mdx|preconstruct)\b/;

function placeOf({ commands }: ScriptStep, hook: string, { scripts }: NodePackage): Place {
  const leaves = leavesOf(commands, scripts);
  const lines = leaves.map(programLine).filter((line) => !/^(true|echo|exit|cd|:)( |$)/.test(line));
  const kinds = leaves.map(kindOf);
  const isCheck = (kind: string): boolean => /^(test|browser|lint|format|types|elsewhere)$/.test(kind);
  if (hook === "prepublish" && lines.some((line) => line.includes("in-publish"))) return "nowhere";
  if (lines.length > 0 && lines.every((line) => GIT_HOOKS.test(line))) return "nowhere";
  if (kinds.some((kind) => kind === "test") || (kinds.length > 0 && kinds.every(isCheck))) return "nowhere";
  if (lines.some((line) => CHANGES_DEPENDENCIES.test(line))) return "layer";
  if (leaves.some((words) => INSTALLS.test(valuesOf(words).join(" ")))) return "layer";
  // `prepare` is meant for builds. What `postinstall` does may need the network, unless it is known to be a build.
  if (hook !== "postinstall") return "checkout";
  const isBuild = kinds.includes("compile") || lines.some((line) => BUILDS.test(line));
  return isBuild || commands.some(({ words }) => words.at(-1)?.value === "build") ? "checkout" : "layer";
}

/** A step as the layer runs it. A browser that cannot be fetched fails only the tests that need it. */
function inLayer({ text }: ScriptStep): string {
  if (/\b(playwright|cypress|browsers) install\b/.test(text)) return `(${text} || true)`;
  return /^(npx )?prisma generate\b/.test(text) ? `(${text} || ${WITHOUT_SCHEMA_ENGINE} ${text})` : text;
}

function deferredIn(owner: NodePackage, hooks: string[], manager: string): DeferredBuild[] {
  const scripts = { ...owner.scripts };
  const commands: string[] = [];
  for (const hook of hooks.filter((name) => scripts[name] !== undefined)) {
    const steps = splitScript(scripts[hook] as string);
    const placed = (place: Place): ScriptStep[] => steps.filter((step) => placeOf(step, hook, owner) === place);
    const [kept, built] = [placed("layer"), placed("checkout")];
    if (kept.length > 0) scripts[hook] = kept.map(inLayer).join(" && ");
    else delete scripts[hook];
    if (built.length === 0) continue;
    // `npm run` runs these with the script.
    if (built.length === steps.length && hook === "prepare")
      for (const name of ["preprepare", "postprepare"]) delete scripts[name];
    const part = quote(built.map(({ text }) => text).join(" && "));
    const exec = { pnpm: "pnpm -c exec", berry: "yarn exec" }[manager] ?? "npm exec -c";
    commands.push(
      built.length === steps.length ? `${manager.replace("berry", "yarn")} run ${hook}` : `${exec} ${part}`,
    );
  }
  if (JSON.stringify(scripts) === JSON.stringify(owner.scripts)) return [];
  const text = JSON.stringify({ ...owner.manifest, scripts }, null, 2);
  const command = commands.length > 0 ? runIn(owner.folder, commands.join(" && ")) : null;
  return [{ path: inFolder(owner.folder, MANIFEST), text: `${text}\n`, command }];
}

/** By folder, the package manager with which a set-up command installs there, running its scripts. */
export function installsOf(command: string): Map<string, string> {
  const installs = new Map<string, string>();
  const folders = ["."];
  for (const { words, operators } of parseShell(command).commands) {
    const [program = "", target = ""] = valuesOf(words);
    const line = valuesOf(words).join(" ");
    // A command's own operators follow it, so a subshell that opens the text is known by the text alone.
    const opening = /[(\s]*$/.exec(command.slice(Math.max((words[0]?.start ?? 0) - 20, 0), words[0]?.start))?.[0] ?? "";
    for (const _ of opening.matchAll(/\(/g)) folders.push(folders.at(-1) as string);
    if (program === "cd") folders.push(posix.join(folders.pop() as string, target));
    if (
      MANAGER.test(program) &&
      INSTALLS.test(line) &&
      !/ (-[gC]|--(ignore-scripts|prefix|dir|cwd|global|filter))\b/.test(line)
    )
      installs.set((folders.at(-1) as string).replace(/^\.$|\/$/, ""), program);
    for (const operator of operators) if (operator === ")" && folders.length > 1) folders.pop();
  }
  return installs;
}

/** Installing runs the project's own scripts, which mostly build its source, test it or add git hooks. None is a dependency. */
export async function deferBuilds(project: SetupProject): Promise<DeferredBuild[]> {
  const { command, has, manifests, onlyInstalls, readText } = project;
  if (!onlyInstalls()) return [];
  const read = async (folder: string): Promise<NodePackage> =>
    readPackage(folder, (await readText(inFolder(folder, MANIFEST))) ?? "");
  const builds = [...installsOf(command)].map(async ([folder, program]) => {
    const root = await read(folder);
    const paths = manifests.flatMap((path) => within(folder, path) ?? []);
    const folders = memberFolders(root, await readText(inFolder(folder, "pnpm-workspace.yaml")), paths);
    const members = await Promise.all(folders.map(read));
    const manager = program === "yarn" && has(inFolder(folder, ".yarnrc.yml")) ? "berry" : program;
    const hooksOf = (each: NodePackage): string[] => [
      "postinstall",
      ...(/^(npm|yarn)$/.test(manager) && each === root ? ["prepublish"] : []),
      ...(manager === "berry" || (manager === "yarn" && each !== root) ? [] : ["prepare"]),
    ];
    // A member's program is linked only if installing has built it.
    const ordered = [...inBuildOrder(members, members).filter(({ manifest }) => !manifest.bin), root];
    return ordered.flatMap((each) => deferredIn(each, hooksOf(each), manager));
  });
  return (await Promise.all(builds)).flat();
}

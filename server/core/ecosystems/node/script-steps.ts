import { parseShell, type SimpleCommand } from "@/server/core/shell/parse-shell";
import { programOf, valuesOf, type Word } from "@/server/core/shell/words";
import { reachesOtherPackages, scriptCall } from "./package-scripts";
import { runners } from "./runners";

/**
 * What a step of a script is for. `browser` is Playwright Test. `compile` may be a build or a type check, and
 * `elsewhere` needs a network, a container or a browser that a sandbox lacks.
 */
export type StepKind =
  "test" | "browser" | "packages" | "lint" | "format" | "types" | "compile" | "elsewhere" | "other";

export interface ScriptStep {
  /** As it is written in the script. */
  text: string;
  commands: SimpleCommand[];
}

type Scripts = Record<string, string>;

const LAUNCHER = /^(npx|bunx?|npm|pnpm|yarn|exec|run|x|env|cross-env|dotenv|-.*|\w+=.*)$/s;
const KINDS: [StepKind, RegExp][] = [
  ["format", /^(prettier|oxfmt|dprint|biome format|vp fmt)( |$)/],
  [
    "lint",
    /^([\w-]*lint(-cli2?)?|xo|(semi|ts-|neo)?standard|jshint|biome|knip|cspell|remark|(next|ng|expo|gts|vue-cli-service|vp) lint|vp check)( |$)/i,
  ],
  [
    "types",
    /^(tsd|tstyche|attw|svelte-check|flow|astro check|nux[it] typecheck)( |$)|^(tsc|tsgo|vue-tsc) .*--noEmit\b/,
  ],
  ["compile", /^(tsc|tsgo|vue-tsc)( |$)/],
  [
    "elsewhere",
    /^(aud|audit|codecov|coveralls|snyk|karma|cypress|wdio|testcafe|nightwatch|docker(-compose)?)( |$)| (karma start|cypress run)( |$)/,
  ],
];
const CHECKS_TYPES = /^(tests?|check|lint)[:-](types?|typescript|tsc?)\b|^(type-?check|check-?types)/;
const MAX_SCRIPT_LENGTH = 10_000;

/** The parts of a script between its `&&`. It is one part if they could not each run alone. */
export function splitScript(text: string, name: string | null = null): ScriptStep[] {
  if (text.length > MAX_SCRIPT_LENGTH) return [{ text, commands: [] }];
  const { commands, isPlain } = parseShell(text, name);
  const isList = commands.every(
    ({ operators, words }) =>
      operators.every((operator) => operator === "&&" || operator === "|") &&
      !/^(cd|pushd|export|set|source|\.|\{)$/.test(words[0]?.value ?? ""),
  );
  if (!isPlain || !isList || /[$`]/.test(text)) return [{ text, commands }];
  const starts = commands.filter((_, at) => commands[at - 1]?.operators.includes("|") !== true);
  return starts.map((first, at) => {
    const next = starts[at + 1];
    return {
      text: text.slice(first.words[0]?.start, next?.words[0]?.start).replace(/\s*(&&\s*)?$/, ""),
      commands: commands.slice(commands.indexOf(first), next && commands.indexOf(next)),
    };
  });
}

/** A command's program and arguments, without what only starts it. */
export function programLine(words: Word[]): string {
  const at = words.findIndex(({ value }) => !LAUNCHER.test(value));
  const [program, ...args] = at < 0 ? [] : words.slice(at);
  return program ? [programOf(program).replace(/(?<=.)@.*/, ""), ...valuesOf(args)].join(" ") : "";
}

/** The commands that these come down to, with calls of the package's scripts followed. */
export function leavesOf(commands: SimpleCommand[], scripts: Scripts, seen = new Set<string>()): Word[][] {
  return commands.flatMap(({ words }) => {
    const call = scriptCall(words, scripts);
    if (!call) return [words];
    const names = call.names.flatMap((name) => (call.hooks ? [`pre${name}`, name, `post${name}`] : name));
    return names.flatMap((name) => {
      if (seen.has(name) || !Object.hasOwn(scripts, name)) return [];
      const inner = splitScript(scripts[name] as string, name).flatMap((step) => step.commands);
      return leavesOf(inner, scripts, seen.add(name));
    });
  });
}

export function kindOf(words: Word[]): StepKind {
  if (reachesOtherPackages(words)) return "packages";
  const line = programLine(words);
  const known = KINDS.find(([, pattern]) => pattern.test(line))?.[0];
  if (known) return known === "compile" && CHECKS_TYPES.test(words[0]?.script ?? "") ? "types" : known;
  const programs = words.map(programOf);
  const runner = runners.find(({ startedBy }) => programs.some((_, at) => startedBy(programs.slice(at)) > 0));
  // A runner's name may also be that of a folder which is being removed or built.
  if (!runner || /^(rm|rimraf|del-cli|mkdir|cp|echo|cd|install|add|i) /.test(line)) return "other";
  return runner.name === "playwright test" ? "browser" : "test";
}

export function kindsOf(commands: SimpleCommand[], scripts: Scripts): Set<StepKind> {
  return new Set(leavesOf(commands, scripts).map(kindOf));
}

import { posix } from "node:path";
import picomatch from "picomatch";
import { programOf, type Word } from "@/server/core/shell/words";
import { scriptsOf } from "./find-runners";
import { recipeLines } from "./read-makefile";
import { OTHER_PACKAGES, scriptCall } from "./trace-command";

/** The files of the commit that a gate runs on. */
export interface CommitFiles {
  /** Undefined where a file is missing, or is not text that can be written back as it was. */
  read(path: string): Promise<string | undefined>;
  list(): Promise<string[]>;
}

/** Shell that a gate runs: its own command, a package script, a script file or a line of a Makefile's recipe. */
export interface ShellText {
  text: string;
  /** Where it runs, from the repository's root; null where that cannot be told. */
  folder: string | null;
  /** What it is called by: the name of the gate, script, file or target. */
  name: string;
  source:
    | { kind: "gate" }
    | { kind: "script" | "file"; path: string }
    | { kind: "recipe"; path: string; start: number; makefile: string; isIgnored: boolean };
}

const MAX_PACKAGES = 200;
export const PACKAGE_MANAGER = /^(npm|pnpm|yarn)$/;
const RUNS_PACKAGES = /^(turbo|lerna|nx)$/;
const RUNS_OTHERS =
  /^(sh|bash|zsh|g?make|tox|nox|just|task|rake|poe|invoke|hatch|concurrently|xargs|parallel|gulp|grunt|wireit|composer|run-[sp]|npm-run-all|start-server-and-test|--run)$/;
const STARTS_PROGRAMS = /\b(child_process|execa|subprocess|os\.system)\b/;
const IS_A_SUITE = /["'](node:test|tape|tap)["']|\bimport (unittest|pytest)\b/;

/**
 * The shell that a command goes on to run. Null for a program that does its own work, and "unknown" for one that runs
 * other commands in a way that cannot be followed.
 */
export async function calledBy(
  words: Word[],
  folder: string | null,
  files: CommitFiles,
): Promise<ShellText[] | "unknown" | null> {
  const programs = words.map(programOf);
  const has = (pattern: RegExp): boolean => programs.some((program) => pattern.test(program));
  const managed = has(PACKAGE_MANAGER) || has(/^(run-[sp]|npm-run-all)$/);
  const own = words.slice(0, programs.includes("--") ? programs.indexOf("--") : undefined);
  if (has(RUNS_PACKAGES) || (managed && own.some(({ value }) => OTHER_PACKAGES.test(value)))) {
    return orUnknown(await inEveryPackage(own, files));
  }
  if (folder === null) return managed || has(RUNS_OTHERS) || words[0]?.value.includes("/") ? "unknown" : null;
  if (managed) {
    const path = posix.join(folder, "package.json");
    const scripts = scriptsOf(await files.read(path));
    const call = scriptCall(words, scripts);
    if (call) return orUnknown(scriptTexts(path, scripts, call.names, call.hooks));
  }
  if (/^g?make$/.test(programs[0] ?? "")) return orUnknown(await inMakefile(words.slice(1), folder, files));

  const isShell = /^(sh|bash)$/.test(programs[0] ?? "");
  const isInterpreter = isShell || /^(node|tsx|python[\d.]*)$/.test(programs[0] ?? "");
  const script = isInterpreter ? words.slice(1).find(({ value }) => !value.startsWith("-")) : words[0];
  const path = posix.join(folder, script?.value ?? "");
  const isInRepository = script && (isInterpreter || script.value.includes("/")) && !/^\.\.|\s/.test(path);
  const text = isInRepository && !/^(mvnw|gradlew)$/.test(programOf(script)) ? await files.read(path) : undefined;
  if (text === undefined) return has(RUNS_OTHERS) || (has(/^(bun|deno)$/) && has(/^run$/)) ? "unknown" : null;
  if (!isShell && !path.endsWith(".sh") && !/^#!.*\b(ba|da)?sh\b/.test(text)) {
    return STARTS_PROGRAMS.test(text) && !IS_A_SUITE.test(text) ? "unknown" : null;
  }
  // The text of a symbolic link is a path, and writing to it would replace the file that it names.
  return /\s/.test(text) ? [{ text, folder, name: path, source: { kind: "file", path } }] : "unknown";
}

function orUnknown(texts: ShellText[]): ShellText[] | "unknown" {
  return texts.length > 0 ? texts : "unknown";
}

/** A name can be a glob, as npm-run-all takes it. */
function scriptTexts(path: string, scripts: Record<string, string>, names: string[], hooks: boolean): ShellText[] {
  const isNamed = picomatch(names.filter(Boolean).map((name) => name.replaceAll(":", "/")));
  return Object.keys(scripts)
    .filter((name) => isNamed(name.replaceAll(":", "/")))
    .flatMap((name) => (hooks ? [`pre${name}`, name, `post${name}`] : [name]))
    .filter((name) => Object.hasOwn(scripts, name))
    .map((name) => ({
      text: scripts[name] as string,
      folder: posix.dirname(path),
      name,
      source: { kind: "script", path },
    }));
}

/** Which packages the call picks does not matter: a script that does not run reports nothing. */
async function inEveryPackage(words: Word[], files: CommitFiles): Promise<ShellText[]> {
  const names = words.map(({ value }) => value).filter((value) => /^\w[\w:-]*$/.test(value));
  const paths = (await files.list()).filter((path) => /\/package\.json$/.test(path) && !/fixtures?_*\//.test(path));
  if (paths.length > MAX_PACKAGES) return [];
  const manifests = await Promise.all(paths.map((path) => files.read(path)));
  return paths.flatMap((path, at) => scriptTexts(path, scriptsOf(manifests[at]), names, true));
}

async function inMakefile(args: Word[], from: string, files: CommitFiles): Promise<ShellText[]> {
  const values = args.map(({ value }) => value);
  const after = (flag: string): string | undefined => values.find((_, at) => values[at - 1] === flag);
  const goals = values.filter((value, at) => !/^-|=|^\d+$/.test(value) && !/^-[Cf]$/.test(values[at - 1] ?? ""));
  const folder = posix.join(from, after("-C") ?? "");
  for (const name of [after("-f") ?? "GNUmakefile", "makefile", "Makefile"]) {
    const path = posix.join(folder, name);
    const makefile = await files.read(path);
    if (makefile === undefined) continue;
    return (recipeLines(makefile, goals) ?? []).map(({ target, text, start, isIgnored }) => ({
      text,
      folder,
      name: target,
      source: { kind: "recipe", path, start, makefile, isIgnored },
    }));
  }
  return [];
}

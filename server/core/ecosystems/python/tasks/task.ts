import { commandsIn } from "../../ci-flags";
import type { ProjectFolder, Variables } from "../../ecosystem";
import { baseName } from "../../paths";

export type ProjectFiles = Pick<ProjectFolder, "paths" | "read">;

/** One simple command. A word that holds a `$` has a value that cannot be told from the files. */
export interface Step {
  words: string[];
  env: Variables;
  /** Where it runs, if not in the project's folder. */
  cwd?: string;
}

/** An environment of tox, a session of nox, or a named script. What it installs is among its steps, as pip's commands. */
export interface Task {
  name: string;
  steps: Step[];
}

export const UNKNOWN = "$UNKNOWN";
export const MAX_TASKS = 200;
/** For each task. */
export const MAX_STEPS = 100;
/** In characters, for one task and for all of a file's. */
export const MAX_TASK_SIZE = 10_000;
export const MAX_TASKS_SIZE = 100_000;
/** How deeply settings and scripts may refer to each other. */
export const MAX_NESTING = 5;

const LAUNCHER = /^(python[\d.]*|uvx?|pipx|poetry|pdm|pipenv|hatch|rye|coverage|xvfb-run|dbus-run-session)$/;
const NAMES_PACKAGE = /^(-[Gw]|--(with|from|spec|extra|(only-|no-)?group|package|source|include))$/;

export function strings(value: unknown): string[] {
  return [value].flat().filter((each) => typeof each === "string");
}

/** The first items, until their sizes add up to `room`. An item is made only when there is room left for it. */
export function upTo<From, To>(room: number, items: From[], make: (item: From) => To): To[] {
  let left = room;
  return items.flatMap((item) => {
    if (left <= 0) return [];
    const made = make(item);
    left -= JSON.stringify(made).length;
    return [made];
  });
}

export function stepsIn(shell: string, env: Variables = {}): Step[] {
  return commandsIn(shell).map((step) => ({ ...step, env: { ...env, ...step.env } }));
}

/** The words from a tool's name on, if the step starts that tool by itself or through a launcher such as `uv run`. */
export function callOf({ words }: Pick<Step, "words">, tool: RegExp): string[] | null {
  const names = words.map((word) => baseName(word).replace(/@.*/, ""));
  const at = names.findIndex((name, index) => tool.test(name) && !NAMES_PACKAGE.test(words[index - 1] ?? ""));
  const isInstalled = names.slice(0, at).some((name) => /^(install|add|uninstall|remove|inject)$/.test(name));
  if (at < 0 || (at > 0 && (!LAUNCHER.test(names[0] ?? "") || isInstalled))) return null;
  return [(words[at] as string).replace(/@.*/, ""), ...words.slice(at + 1)];
}

/** Every value that these flags are given, with lists parted at their commas. */
export function flagValues(args: string[], flag: RegExp): string[] {
  return args.flatMap((arg, at) => {
    const [, name = "", inline] = /^(--[^=]+|-\w)=?(.+)?$/s.exec(arg) ?? [];
    return flag.test(name) ? (inline ?? args[at + 1] ?? "").split(/[, ]/).filter(Boolean) : [];
  });
}

/** What a task's settings say to install, as one step. */
export function installStep(wanted: { requirements: string[]; extras: string[]; groups: string[] }): Step {
  const requirements = wanted.requirements.flatMap((line) => (line.startsWith("-") ? line.split(/\s+/) : line));
  const extras = wanted.extras.length > 0 ? [`.[${wanted.extras.join(",")}]`] : [];
  const groups = wanted.groups.flatMap((group) => ["--group", group]);
  return { words: ["pip", "install", ...extras, ...groups, ...requirements], env: {} };
}

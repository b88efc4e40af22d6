import { posix } from "node:path";
import type { CommitFiles, ShellText } from "./shell-text";
import { programOf, valuesOf, type Word } from "./words";

interface MakeRule {
  needs: string[];
  /** Each without its tab and its `@`, `-` or `+`, and with where it starts in the file. `-` ignores a failure. */
  lines: { text: string; start: number; isIgnored: boolean }[];
}

const LOGICAL_LINE = /^(?:.*\\\n)*.*$/gm;
const RULE = /^([^\s#:=][^#:=]*)::?(?![:=])([^#;=]*)$/s;

/** The lines of recipes that a command runs. Null if it does not start `make`, and empty if they cannot be told. */
export async function recipesCalledBy(
  [program, ...args]: Word[],
  from: string,
  files: CommitFiles,
): Promise<ShellText[] | null> {
  if (!program || !isMake(programOf(program))) return null;
  const values = valuesOf(args);
  const after = (flag: string): string | undefined => values.find((_, at) => values[at - 1] === flag);
  const goals = values.filter((value, at) => !/^-|=|^\d+$/.test(value) && !/^-[Cf]$/.test(values[at - 1] ?? ""));
  const folder = posix.join(from, after("-C") ?? "");
  for (const file of [after("-f") ?? "GNUmakefile", "makefile", "Makefile"]) {
    const path = posix.join(folder, file);
    const makefile = await files.read(path);
    if (makefile === undefined) continue;
    return rulesFor(makefile, goals).flatMap(([name, { lines }]) =>
      lines.map(({ text, ...line }) => ({ text, folder, name, source: { kind: "recipe", path, makefile, ...line } })),
    );
  }
  return [];
}

export function isMake(program: string): boolean {
  return /^g?make$/.test(program);
}

/** The rules that run for these goals, or the default. None where a goal has no plain rule, or lines share a shell. */
function rulesFor(makefile: string, goals: string[]): [target: string, rule: MakeRule][] {
  const rules = readRules(makefile);
  const targets = new Set(goals.length > 0 ? goals : [defaultGoal(makefile, rules) ?? ""]);
  if (rules.has(".ONESHELL") || [...targets].some((target) => !rules.has(target))) return [];
  for (const target of targets) for (const needed of rules.get(target)?.needs ?? []) targets.add(needed);
  return [...targets].map((target) => [target, rules.get(target) ?? { needs: [], lines: [] }]);
}

export function defaultGoal(makefile: string, rules: Map<string, MakeRule>): string | undefined {
  return /^\.DEFAULT_GOAL\s*[:?]?=\s*(\S+)/m.exec(makefile)?.[1] ?? [...rules.keys()].find((name) => name[0] !== ".");
}

export function readRules(makefile: string): Map<string, MakeRule> {
  const rules = new Map<string, MakeRule>();
  let current: MakeRule[] = [];
  for (const { 0: line, index } of makefile.matchAll(LOGICAL_LINE)) {
    const lead = /^\t[\s@+-]*/.exec(line)?.[0];
    if (lead) {
      const found = { text: line.slice(lead.length), start: index + lead.length, isIgnored: lead.includes("-") };
      for (const rule of current) rule.lines.push(found);
    } else if (!/^\s*(#|$|ifn?(eq|def)\b|else\b|endif\b)/.test(line)) {
      const [targets = [], needs = []] = (RULE.exec(line.replace(/#.*/s, "")) ?? []).slice(1).map(namesIn);
      current = targets.map((target) => rules.get(target) ?? { needs: [], lines: [] });
      for (const [at, rule] of current.entries()) {
        rule.needs.push(...needs);
        rules.set(targets[at] as string, rule);
      }
    }
  }
  return rules;
}

function namesIn(text: string): string[] {
  return text.split(/[\s\\|]+/).filter(Boolean);
}

/**
 * The program that a word such as `$(GO)` stands for, going by the variable's name. Null unless the Makefile sets the
 * variable to a plain command, since it could hold any piece of shell.
 */
export function programInVariable(makefile: string, word: string): string | null {
  const [, name, path] = /^\$[({](\w+)[)}](\/[\w./-]+)?$/.exec(word) ?? [];
  if (!name) return null;
  const assignments = [...makefile.matchAll(new RegExp(`^${name}\\s*[:?]?=(.*)$`, "gm"))];
  const values = assignments.map(([, value = ""]) => value.trim());
  const isPlain = values.length > 0 && values.every((value) => /^(?!(\.|source|cd) )[\w./$(){} -]+$/.test(value));
  return isPlain || name === "MAKE" ? (path ?? name.toLowerCase()) : null;
}

/** A recipe's line as the shell's parser can read it: of the same length, with a plain word for each of make's variables. */
export function withoutVariables(line: string): string {
  return line.replace(/\$[$@<^?*%+]|\$\((?:[^()]|\([^()]*\))*\)/g, (variable) =>
    variable === "$$" ? "_$" : "_".repeat(variable.length),
  );
}

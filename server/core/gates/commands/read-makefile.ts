/** A line of a recipe, without its tab and its `@`, `-` or `+`, and where it starts in the file. */
export interface RecipeLine {
  target: string;
  text: string;
  start: number;
  /** It starts with `-`, so `make` goes on when it fails. */
  isIgnored: boolean;
}

interface Rule {
  needs: string[];
  lines: Omit<RecipeLine, "target">[];
}

const LOGICAL_LINE = /^(?:.*\\\n)*.*$/gm;
const RULE = /^([^\s#:=][^#:=]*)::?(?![:=])([^#;=]*)$/s;

/**
 * The lines that `make` runs for these goals, or for its default goal. Null where a goal has no plain rule, or the
 * lines of a recipe share a shell.
 */
export function recipeLines(makefile: string, goals: string[]): RecipeLine[] | null {
  const rules = readRules(makefile);
  const first =
    /^\.DEFAULT_GOAL\s*[:?]?=\s*(\S+)/m.exec(makefile)?.[1] ?? [...rules.keys()].find((name) => name[0] !== ".");
  const targets = new Set(goals.length > 0 ? goals : [first ?? ""]);
  if (rules.has(".ONESHELL") || [...targets].some((target) => !rules.has(target))) return null;
  for (const target of targets) for (const needed of rules.get(target)?.needs ?? []) targets.add(needed);
  return [...targets].flatMap((target) => (rules.get(target)?.lines ?? []).map((line) => ({ ...line, target })));
}

function readRules(makefile: string): Map<string, Rule> {
  const rules = new Map<string, Rule>();
  let current: Rule[] = [];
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
  const values = [...makefile.matchAll(new RegExp(`^${name}\\s*[:?]?=(.*)$`, "gm"))].map(([, value = ""]) =>
    value.trim(),
  );
  const isPlain = values.length > 0 && values.every((value) => /^(?!(\.|source|cd) )[\w./$(){} -]+$/.test(value));
  return isPlain || name === "MAKE" ? (path ?? name.toLowerCase()) : null;
}

/** A recipe's line as the shell's parser can read it: of the same length, with a plain word for each of make's variables. */
export function withoutVariables(line: string): string {
  return line.replace(/\$[$@<^?*%+]|\$\((?:[^()]|\([^()]*\))*\)/g, (variable) =>
    variable === "$$" ? "_$" : "_".repeat(variable.length),
  );
}

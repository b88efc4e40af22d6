import { posix } from "node:path";
import type { Variables } from "@/server/core/ecosystems/ecosystem";
import { asObject, tableAt } from "@/server/core/ecosystems/read-config";
import { defaultGoal, isMake, readRules } from "@/server/core/shell/read-makefile";
import { asList, asText, type CiFiles, MAX_NESTING, mapTexts, readPlainText, readYaml, UNKNOWN_VALUE } from "./ci-job";

/** A target of make, a recipe of just or a task of Task. Each line runs in a shell of its own. */
interface Recipe {
  needs: string[];
  lines: { text: string; isIgnored: boolean }[];
  folder?: string;
}

interface Cookbook {
  recipes: Map<string, Recipe>;
  first: string | undefined;
  /** The names of the variables that every line gets in its environment. */
  exported?: string[];
  /** A line with the file's variables filled in. `given` are those of the command line. */
  fill(line: string, given: Variables): string;
}

const TOOLS = [
  { program: "make", files: ["GNUmakefile", "makefile", "Makefile"], read: readMakefile },
  { program: "just", files: ["justfile", "Justfile", ".justfile"], read: readJustfile },
  { program: "task", files: ["Taskfile.yml", "Taskfile.yaml", "taskfile.yml"], read: readTaskfile },
];
export const RECIPE_FILES = TOOLS.flatMap(({ files }) => files);
const TAKES_VALUE = /^(-[Cfd]|--(directory|dir|file|justfile))$/;
const MAX_LINE_LENGTH = 4_000;
const MAX_EXPORTED = 50;
const MAX_RECIPES = 100;

export interface RecipeLine {
  text: string;
  folder: string;
  isIgnored: boolean;
  env?: Variables;
}

export interface Recipes {
  /** What a command runs, in order. Null if it calls no recipe that can be read. */
  linesOf(words: string[], folder: string): RecipeLine[] | null;
  /** The command that calls a recipe of this name in a folder, if there is one. */
  callOf(name: string, folder: string): string | null;
}

export function openRecipes(files: CiFiles): Recipes {
  const books = new Map<string, Cookbook>();
  const open = (tool: (typeof TOOLS)[number], folder: string, names = tool.files): Cookbook | undefined => {
    const path = names.map((name) => posix.join(folder, name)).find((each) => files.read(each) !== undefined);
    if (path && !books.has(path)) books.set(path, tool.read(files, path));
    return books.get(path ?? "");
  };
  return {
    callOf(name, folder) {
      const tool = TOOLS.find((each) => open(each, folder)?.recipes.has(name));
      return tool ? `${tool.program} ${name}` : null;
    },
    linesOf([program = "", ...args], from) {
      const tool = TOOLS.find((each) => each.program === (isMake(program) ? "make" : program));
      if (!tool) return null;
      const after = (flag: RegExp): string | undefined => args.find((_, at) => flag.test(args[at - 1] ?? ""));
      const folder = posix.join(from, after(/^(-[Cd]|--dir(ectory)?)$/) ?? "");
      const file = after(/^(-f|--(just)?file)$/);
      const book = open(tool, folder, file ? [file] : undefined);
      const named = args.filter((arg, at) => !/^-|=|^\d+$/.test(arg) && !TAKES_VALUE.test(args[at - 1] ?? ""));
      const goals = named.length > 0 ? named : [book?.first ?? ""];
      if (!book?.recipes.has(goals[0] as string)) return null;
      const given = Object.fromEntries(args.flatMap((arg) => (/^\w+=/.test(arg) ? [arg.split(/=(.*)/s, 2)] : [])));
      const env = Object.fromEntries((book.exported ?? []).map((name) => [name, book.fill(`$(${name})`, given)]));
      const done = new Set<string>();
      const run = (name: string): RecipeLine[] => {
        const recipe = book.recipes.get(name);
        if (!recipe || done.has(name) || done.size >= MAX_RECIPES) return [];
        done.add(name);
        const own = recipe.lines.map(({ text, isIgnored }) => ({
          text: book.fill(text.replaceAll("\\\n", " "), { ...given, "@": name }),
          folder: posix.join(folder, recipe.folder ?? ""),
          isIgnored,
          env,
        }));
        return [...recipe.needs.flatMap(run), ...own];
      };
      return goals.flatMap(run);
    },
  };
}

/** Replaces each match of `pattern`, whose first group that matched is a name, and again in what it put there. */
function fillVariables(line: string, pattern: RegExp, variables: Variables): string {
  let text = line;
  for (let depth = 0; depth < MAX_NESTING && text.length <= MAX_LINE_LENGTH; depth++) {
    text = text.replace(pattern, (_, ...groups) => {
      const name = String(groups.find((group) => group !== undefined)).trim();
      return Object.hasOwn(variables, name) ? (variables[name] as string).slice(0, MAX_LINE_LENGTH) : "\0";
    });
  }
  return text.length > MAX_LINE_LENGTH ? "" : text.replace(pattern, "\0").replaceAll("\0", UNKNOWN_VALUE);
}

function readMakefile(files: CiFiles, path: string): Cookbook {
  const text = readPlainText(files, path) ?? "";
  const variables: Variables = { MAKE: "make", CURDIR: ".", PWD: "." };
  // `$$` is the shell's own dollar sign, so it is kept aside while make's variables are filled in.
  const protect = (line: string): string => line.replaceAll("$$", "\u0001");
  const assignments = text
    .replaceAll("\\\n", " ")
    .replace(/\$\(shell (?:which|command -v) ([\w-]+)[^()\n]*\)/g, "$1")
    .matchAll(/^(?:export +|override +)?(\w+)[ \t]*([:?+!]{0,2})=([^#\n]*)/gm);
  for (const [, name = "", kind, value = ""] of assignments) {
    const earlier = kind === "+" ? (variables[name] ?? "") : "";
    if (kind !== "?" || !(name in variables))
      variables[name] = kind === "!" ? "\0" : protect(`${earlier} ${value.trim()}`.trim());
  }
  const recipes = readRules(text);
  return {
    recipes,
    first: defaultGoal(text, recipes),
    exported: [...text.matchAll(/^export +(\w+)/gm)].slice(0, MAX_EXPORTED).map(([, name = ""]) => name),
    fill: (line, given) =>
      fillVariables(protect(line), /\$\(([^()]*)\)|\$\{([^{}]*)\}|\$([@<^*?])/g, { ...variables, ...given })
        .replaceAll("\u0001", "$")
        .replace(/^[@\s]+/, ""),
  };
}

function readJustfile(files: CiFiles, path: string): Cookbook {
  const text = (readPlainText(files, path) ?? "").replaceAll("\\\n", " ");
  const variables: Variables = {};
  const recipes = new Map<string, Recipe>();
  let current: Recipe | undefined;
  for (const line of text.split("\n").filter((each) => each.trim() !== "" && each.length <= MAX_LINE_LENGTH)) {
    const [lead] = /^\s+[@-]*/.exec(line) ?? [];
    if (lead) {
      current?.lines.push({ text: line.slice(lead.length), isIgnored: lead.includes("-") });
      continue;
    }
    const [, variable, , value = ""] = /^(?:export +)?([\w-]+) *:= *(["'])([^"']*)\2 *(#.*)?$/.exec(line) ?? [];
    if (variable) variables[variable] = value;
    const [, name, parameters = "", needs = ""] = /^@?([\w-]+)( [^:]*)?:(?!=)([^#]*)/.exec(line) ?? [];
    current = name ? { needs: needs.match(/[\w-]+/g) ?? [], lines: [] } : undefined;
    if (name && current) recipes.set(name, current);
    for (const [, many, key = "", preset] of parameters.matchAll(/(\*?)\$?([\w-]+)(?:=["']([^"']*)["'])?/g)) {
      if (many || preset !== undefined) variables[key] ??= preset ?? "";
    }
  }
  const fill: Cookbook["fill"] = (line, given) => fillVariables(line, /\{\{([^{}]*)\}\}/g, { ...variables, ...given });
  return { recipes, first: [...recipes.keys()][0], fill };
}

function readTaskfile(files: CiFiles, path: string): Cookbook {
  const file = readYaml(files, path);
  const recipes = Object.entries(tableAt(file, "tasks")).map(([name, written]): [string, Recipe] => {
    const task = asObject(written);
    const lines = asList(task.cmds ?? task.cmd ?? written).map((each) => {
      const { task: called, cmd = each } = asObject(each);
      return { text: called ? `task ${asText(called)}` : asText(cmd), isIgnored: false };
    });
    const needs = asList(task.deps).map((each) => asText(asObject(each).task ?? each));
    return [name, { needs, lines, folder: asText(task.dir) }];
  });
  const variables = { CLI_ARGS: "", ...mapTexts(file.vars) };
  const fill: Cookbook["fill"] = (line, given) =>
    fillVariables(line, /\{\{ *\.?([^{}]*)\}\}/g, { ...variables, ...given });
  return { recipes: new Map(recipes), first: "default", fill };
}

import {
  flagValues,
  MAX_STEPS,
  MAX_TASKS,
  MAX_TASKS_SIZE,
  type ProjectFiles,
  type Step,
  type Task,
  UNKNOWN,
  upTo,
} from "./task";

const TOKEN = /"""[\s\S]*?"""|'''[\s\S]*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|#.*|[^"'#()[\]{},]+|[\s\S]/g;
const LITERAL = /"([^"\n]*)"|'([^'\n]*)'/g;
const OUTER_ASSIGNMENT = /^(\w+)(?::[^=\n]+)? = ([[(]|.*)/gm;
const INNER_ASSIGNMENT = /^ {4}(\w+)(?::[^=\n]+)? = (?:\w+\.posargs or )?([[(]|.*)/gm;
const MAX_CALL_LENGTH = 5_000;

function literalsIn(code: string): string[] {
  return [...code.matchAll(LITERAL)].map(([, double, single]) => double ?? single ?? "");
}

/** The code of each argument or item, from just after the bracket that opens them. */
function itemsAt(code: string, start: number): string[] {
  const items = [""];
  let depth = 0;
  for (const [token] of code.slice(start, start + MAX_CALL_LENGTH).matchAll(TOKEN)) {
    depth += /^[([{]$/.test(token) ? 1 : /^[)\]}]$/.test(token) ? -1 : 0;
    if (depth < 0) break;
    if (token === "," && depth === 0) items.push("");
    else if (!token.startsWith("#")) items[items.length - 1] += token;
  }
  return items.map((item) => item.trim()).filter(Boolean);
}

/** By name, the words of the string or list that `code` first assigns to it. */
function constantsIn(code: string, assignment: RegExp): Map<string, string[]> {
  const found = [...code.matchAll(assignment)].slice(0, MAX_STEPS).toReversed();
  return new Map(
    found.map(({ 0: whole, 1: name = "", 2: value = "", index }) => {
      const items = /^[[(]$/.test(value) ? itemsAt(code, index + whole.length) : [value];
      return [name, items.flatMap((item) => wordsOf(item, new Map()))];
    }),
  );
}

/** The words that one argument gives. */
function wordsOf(argument: string, constants: Map<string, string[]>): string[] {
  if (/^("[^"]*"|'[^']*')$/.test(argument)) return literalsIn(argument);
  if (/^\*.*dependency_groups\(/s.test(argument)) return literalsIn(argument).flatMap((group) => ["--group", group]);
  if (/^\*.*posargs/s.test(argument)) return literalsIn(argument);
  return constants.get(argument.replace(/^\*/, "")) ?? (argument.startsWith("*") ? [] : [UNKNOWN]);
}

function stepsOf(body: string, outer: Map<string, string[]>): Step[] {
  const constants = new Map([...outer, ...constantsIn(body, INNER_ASSIGNMENT)]);
  const calls = [...body.matchAll(/^[ \t]+\w+\.(install|run|run_install|run_always)\(/gm)].slice(0, MAX_STEPS);
  return calls.map(({ 0: call, 1: method, index }) => {
    const items = itemsAt(body, index + call.length);
    const words = items.filter((item) => !/^(\w+\s*=|\*\*)/.test(item)).flatMap((item) => wordsOf(item, constants));
    const variables = (items.find((item) => /^env\s*=/.test(item)) ?? "").matchAll(/["'](\w+)["']:\s*["']([^"']*)/g);
    const env = Object.fromEntries([...variables].map(([, name, value]) => [name, value]));
    return { words: method === "install" ? ["pip", "install", ...words] : words, env };
  });
}

/** The sessions that `nox ARGS` runs, or without `args` all. A noxfile is a program, so only its plain calls are read. */
export function noxTasks({ read }: ProjectFiles, args?: string[]): Task[] {
  const noxfile = read("noxfile.py") ?? "";
  const blocks = noxfile.split(/^(?=(?:def|class) |@(?:\w+\.)?session\b)/m).slice(0, MAX_TASKS * 2);
  const sessions = blocks.flatMap((decorators, at) => {
    const body = blocks[at + 1] ?? "";
    const name = /\bname=["']([^"']+)/.exec(decorators)?.[1] ?? /^def (\w+)/.exec(body)?.[1];
    return decorators.startsWith("@") && name ? [{ name, body }] : [];
  });
  const constants = constantsIn(noxfile, OUTER_ASSIGNMENT);
  const option = /^nox\.options\.sessions = [[(]([^\])]*)/m.exec(noxfile)?.[1];
  const after = args?.slice(args.findIndex((arg) => /^(-[se]|--sessions?)$/.test(arg)) + 1 || args.length) ?? [];
  const end = after.findIndex((arg) => arg.startsWith("-"));
  const named = [...after.slice(0, end < 0 ? undefined : end), ...flagValues(args ?? [], /^--sessions?$/)];
  const wanted = (named.length > 0 ? named : literalsIn(option ?? "")).map((name) => name.replace(/-[\d$].*|\(.*/, ""));
  const isRun = ({ name }: { name: string }): boolean =>
    !args || wanted.length === 0 || wanted.some((each) => each === name || each.includes("$"));
  return upTo(MAX_TASKS_SIZE, sessions.filter(isRun), ({ name, body }) => ({ name, steps: stepsOf(body, constants) }));
}

import { asObject, readToml, tableAt } from "../../read-config";
import { MAX_NESTING, MAX_STEPS, MAX_TASKS, type ProjectFiles, type Step, stepsIn, strings, type Task } from "./task";

/** A script's lines. PDM, Poe, taskipy, Pipenv and Hatch all write one as a text, a list or a table. */
function linesOf(script: unknown): string[] {
  if (typeof script === "string") return [script];
  if (Array.isArray(script)) return script.slice(0, MAX_STEPS).flatMap(linesOf);
  const { cmd, shell, ref, composite, sequence } = asObject(script);
  const body = shell ?? ref ?? composite ?? sequence;
  return cmd ? [strings(cmd).join(" ")] : body ? linesOf(body) : [];
}

/** What a step comes down to, where its first word may be the name of a script. */
export function scriptSteps(scripts: Record<string, unknown>, start: Step): Step[] {
  let work = 0;
  const expand = (step: Step, callers: string[]): Step[] => {
    const [name = "", ...passed] = step.words.slice(/^(task|poe)$/.test(step.words[0] ?? "") ? 1 : 0);
    if (!Object.hasOwn(scripts, name) || callers.includes(name) || callers.length > MAX_NESTING) return [step];
    const variables = Object.entries(tableAt(scripts, name, "env")).filter(([, value]) => typeof value === "string");
    const env = { ...step.env, ...Object.fromEntries(variables as [string, string][]) };
    // A line that starts with a dash may fail.
    const lines = linesOf(scripts[name]).filter((line) => !line.startsWith("- ") && ++work <= MAX_STEPS);
    const filled = lines.map((line) =>
      line.replace(/\{args(?::([^{}]*))?\}/g, passed.length > 0 ? "" : "$1").replace(/\{root(:real)?\}/g, "."),
    );
    return filled
      .flatMap((line) => stepsIn(line.replace(/(?<!\$)\{[^{}]*\}/g, "$$UNKNOWN"), env))
      .flatMap((inner) => expand({ ...inner, words: [...inner.words, ...passed] }, [...callers, name]));
  };
  return expand(start, []);
}

/** The script that these words call, or without them all the scripts of PDM, Poe, taskipy and Pipenv. */
export function scriptTasks({ read }: ProjectFiles, words?: string[]): Task[] {
  const tool = tableAt(readToml(read("pyproject.toml")), "tool");
  const scripts = {
    ...tableAt(readToml(read("Pipfile")), "scripts"),
    ...tableAt(tool, "taskipy", "tasks"),
    ...tableAt(tool, "poe", "tasks"),
    ...tableAt(tool, "pdm", "scripts"),
  };
  const calls = words ? [words] : Object.keys(scripts).map((name) => [name]);
  return calls
    .filter(([name = ""]) => Object.hasOwn(scripts, name))
    .slice(0, MAX_TASKS)
    .map((call) => ({ name: call[0] as string, steps: scriptSteps(scripts, { words: call, env: {} }) }));
}

import { UNKNOWN_VALUE } from "@/server/core/ci/ci-job";
import { quote } from "@/server/core/text/quote";
import { baseName } from "../../paths";
import { hatchTasks } from "./read-hatch";
import { noxTasks } from "./read-nox";
import { scriptTasks } from "./read-scripts";
import { toxTasks } from "./read-tox";
import { callOf, type ProjectFiles, type Step, stepsIn, type Task, UNKNOWN } from "./task";

/** The files whose text these functions need, besides manifests. */
export const TASK_FILES = ["tox.ini", "tox.toml", "noxfile.py", "hatch.toml"];
const MAX_FILE_LENGTH = 200_000;

/** A huge file counts as missing. */
function bounded({ paths, read }: ProjectFiles): ProjectFiles {
  return { paths, read: (path) => ((read(path)?.length ?? 0) > MAX_FILE_LENGTH ? undefined : read(path)) };
}

export function allTasks(project: ProjectFiles): Task[] {
  return [toxTasks, noxTasks, hatchTasks, scriptTasks].flatMap((read) => read(bounded(project)));
}

/** Empty for a step that calls no task runner. */
export function tasksCalledBy(step: Step, project: ProjectFiles): Task[] {
  const files = bounded(project);
  const [program = "", ...args] = callOf(step, /^(tox|nox|hatch|pdm|pipenv|poe|task)$/) ?? [];
  const runner = baseName(program);
  if (!runner) return [];
  const own = args.includes("--") ? args.slice(0, args.indexOf("--")) : args;
  if (runner === "tox") return toxTasks(files, step.env.TOXENV ? [...own, "-e", step.env.TOXENV] : own);
  if (runner === "nox") return noxTasks(files, own);
  if (runner === "hatch") return hatchTasks(files, args);
  const start = args.findIndex((arg) => arg !== "run" && !arg.startsWith("-"));
  const scripts = scriptTasks(files, args.slice(start));
  return scripts.length === 0 && args[0] === "run"
    ? tasksCalledBy({ ...step, words: args.slice(start) }, files)
    : scripts;
}

/** The commands that a call of tox, nox, Hatch or a named script runs. Null for any other command. */
export function commandsOfTask(command: string, project: ProjectFiles): string[] | null {
  const tasks = stepsIn(command).flatMap((step) => tasksCalledBy(step, project));
  const commands = tasks.flatMap(({ steps }) =>
    steps.map(({ words }) => words.map(quote).join(" ").replaceAll(UNKNOWN, UNKNOWN_VALUE)),
  );
  return tasks.length > 0 ? [...new Set(commands)].filter((each) => !each.startsWith("pip install")) : null;
}

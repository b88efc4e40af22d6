import { commandLister } from "@/server/core/ci/list-commands";
import { openRecipes } from "@/server/core/ci/recipes";
import type { ProjectFolder } from "../../ecosystem";
import { allTasks, tasksCalledBy } from "../tasks";
import { type Step, stepsIn, type Task } from "../tasks/task";
import { mergeNeeds, type Needs, needsOf } from "./needs";
import { hookSteps } from "./pre-commit-hooks";

/** A command that the project runs, with what leads up to it. */
export interface ProjectStep extends Step {
  /** The task, the hook or `ci`. Steps of one source run together. */
  source: string;
  /** The steps of its task, or of CI, that come before it. */
  before: Step[];
  /** Neither CI nor a hook is known to run it. */
  isByHand?: boolean;
}

/** Lists that serve something other than checking the code, or another version of Python than the usual one. */
export const OTHER_PURPOSE =
  /(^|[^a-z])(docs?|documentation|sphinx|mkdocs|release|publish|packaging|deploy|bench\w*|examples?|min\w*|oldest|lowest|nightly|pre-commit|tox|nox)($|[^a-z])/i;
const MAX_CI_COMMANDS = 300;
const MAX_TASK_CALLS = 20;

/** What CI runs, then the hooks of pre-commit, then the tasks and recipes that CI may not call. */
export function projectSteps(project: ProjectFolder): ProjectStep[] {
  const inOrder = (source: string, steps: Step[]): ProjectStep[] =>
    steps.map((step, at) => ({ ...step, source, before: steps.slice(0, at) }));
  let calls = 0;
  const inCi = inOrder(
    "ci",
    project.ciCommands.slice(0, MAX_CI_COMMANDS).flatMap((command) => stepsIn(command)),
  ).flatMap((step) => {
    const tasks = calls < MAX_TASK_CALLS ? tasksCalledBy(step, project) : [];
    if (tasks.length === 0) return step;
    calls++;
    return tasks.flatMap(({ name, steps }) => {
      // A task that installs nothing runs with what CI has installed.
      const installs = steps.some((each) => Object.keys(needsOf(each)).length > 0);
      const outer = installs ? [] : [...step.before, step];
      return inOrder(name, steps).map((inner) => ({ ...inner, before: [...outer, ...inner.before] }));
    });
  });
  const stepsOf = (tasks: Task[]): ProjectStep[] =>
    tasks.filter(({ name }) => !OTHER_PURPOSE.test(name)).flatMap(({ name, steps }) => inOrder(name, steps));
  const byHand = stepsOf([...allTasks(project), ...recipeTasks(project)]).map((step) => ({ ...step, isByHand: true }));
  return [...inCi, ...stepsOf(hookSteps(project)), ...byHand];
}

/** The recipes of make and just that check the code. */
function recipeTasks(project: ProjectFolder): Task[] {
  const recipes = openRecipes(project);
  const commandsOf = commandLister(project, recipes);
  return ["lint", "typecheck", "type-check", "mypy", "check"].flatMap((name) => {
    const run = recipes.callOf(name, "");
    const commands = run
      ? commandsOf([{ run, action: null, folder: "", env: {}, needsSecret: false, mayFail: false }])
      : [];
    const steps = commands
      .filter(({ folder, mayFail }) => folder === "" && !mayFail)
      .map(({ words, env }) => ({ words, env }));
    return { name, steps: steps.slice(0, MAX_CI_COMMANDS) };
  });
}

/**
 * What has been installed when a step runs. CI's commands do not say where one job ends, so the search stops at an
 * earlier step of the same kind, and single packages count only if no other work lies between.
 */
export function needsFor(step: ProjectStep, isSameKind: (step: Step) => boolean): Needs {
  const isInCi = step.source === "ci";
  const installs = (each: Step): boolean => Object.keys(needsOf(each)).length > 0 && !each.words.includes("run");
  const lastInstall = step.before.findLastIndex(installs);
  const startAfter = (isBorder: (each: Step) => boolean): number =>
    isInCi ? step.before.findLastIndex((each, at) => at < lastInstall && isBorder(each)) + 1 : 0;
  const since = (start: number): Needs => mergeNeeds([...step.before.slice(start), step].map(needsOf));
  const { requirements } = since(startAfter((each) => !installs(each)));
  const needs = since(startAfter(isSameKind));
  const serving = (names: string[]): string[] => names.filter((name) => !isInCi || !OTHER_PURPOSE.test(name));
  return {
    ...needs,
    extras: serving(needs.extras),
    groups: serving(needs.groups),
    files: serving(needs.files),
    requirements,
  };
}

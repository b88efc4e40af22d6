import { fileMatcher } from "@/server/core/ecosystems/paths";
import { checkKindOf } from "./check-kinds";
import type { CiFiles, CiJob } from "./ci-job";
import { type CiCommand, commandLister, SCRIPT_FILE } from "./list-commands";
import { GITLAB_FILE, readGitlab } from "./read-gitlab";
import { ACTION_FILE, readWorkflows, WORKFLOW_FILE } from "./read-workflows";
import { openRecipes, RECIPE_FILES } from "./recipes";

/** A job with what its steps come down to. */
export interface CiRun extends CiJob {
  commands: CiCommand[];
  runsTests: boolean;
}

export const PRE_COMMIT_FILE = ".pre-commit-config.yaml";
const USUAL_RECIPES = ["lint", "check", "test"];
const MAX_DEPTH = 5;
const isCiFile = fileMatcher([WORKFLOW_FILE, ACTION_FILE, GITLAB_FILE, SCRIPT_FILE, PRE_COMMIT_FILE, ...RECIPE_FILES]);

/** Whether `readCi` wants this file's text. */
export function informsCi(path: string): boolean {
  return path.split("/", MAX_DEPTH + 1).length <= MAX_DEPTH && isCiFile(path);
}

/** The jobs that check an ordinary change. Where none runs tests, the usual recipes of `folders` stand in. */
export function readCi(files: CiFiles, folders = [""]): CiRun[] {
  const recipes = openRecipes(files);
  const commandsOf = commandLister(files, recipes);
  const withCommands = (job: CiJob): CiRun => {
    const commands = commandsOf(job.steps);
    return { ...job, commands, runsTests: commands.some(({ words }) => checkKindOf(words) === "test") };
  };
  const runs = [...readWorkflows(files), ...readGitlab(files)].map(withCommands);
  if (runs.some(({ runsTests }) => runsTests)) return runs;
  const standIns = folders.flatMap((folder) =>
    USUAL_RECIPES.flatMap((name): CiJob[] => {
      const run = recipes.callOf(name, folder);
      const step = { action: null, folder, env: {}, needsSecret: false, mayFail: false };
      return run ? [{ workflow: "", name, image: null, services: [], steps: [{ ...step, run }] }] : [];
    }),
  );
  return [...runs, ...standIns.map(withCommands)];
}

/** `ProjectFolder.ciCommands`. A command that several jobs run counts once. */
export function commandsInFolder(runs: CiRun[], folder: string): string[] {
  const commands = runs.flatMap((run) => run.commands);
  return [...new Set(commands.filter((each) => each.folder === folder && !each.needsSecret).map(({ text }) => text))];
}

import { fileMatcher } from "@/server/core/ecosystems/paths";
import type { CiFiles, CiJob, CiStep } from "./ci-job";
import { type CiCommand, commandLister, SCRIPT_FILE } from "./list-commands";
import { PRE_COMMIT_FILE } from "./pre-commit";
import { GITLAB_FILE, readGitlab } from "./read-gitlab";
import { readTravis, TRAVIS_FILE } from "./read-travis";
import { ACTION_FILE, readWorkflows, WORKFLOW_FILE } from "./read-workflows";
import { openRecipes, RECIPE_FILES } from "./recipes";

/** A job with what its steps come down to. A recipe that stands in for CI has no `workflow`. */
export interface CiRun extends CiJob {
  commands: CiCommand[];
  runsTests: boolean;
}

export const COMPOSE_FILE = /(^|\/)(docker-)?compose[\w.-]*\.ya?ml$/;
const USUAL_RECIPES = ["lint", "check", "test"];
const MAX_DEPTH = 5;
const isCiFile = fileMatcher([
  WORKFLOW_FILE,
  ACTION_FILE,
  GITLAB_FILE,
  SCRIPT_FILE,
  COMPOSE_FILE,
  PRE_COMMIT_FILE,
  TRAVIS_FILE,
  ...RECIPE_FILES,
]);
const SPECIAL_SUITE =
  /e2e|end-to-end|integration|acceptance|smoke|browser|playwright|cypress|docker|miri|wasm|cross|min(imal|imum|_version)|oldest|msrv|nightly|canary|\bdist\b|publish/i;
const OTHER_DATABASE = /mysql|maria|oracle|mssql|sqlserver/i;

/** Whether `readCi` wants this file's text. */
export function informsCi(path: string): boolean {
  return /\.ya?ml$|file$|sh$|(scripts?|ci|hack)\//.test(path) && path.split("/").length <= MAX_DEPTH && isCiFile(path);
}

/**
 * The jobs that check an ordinary change, those that run the main suite in the plainest way first. Where none runs
 * tests, the usual recipes of `folders` stand in.
 */
export function readCi(files: CiFiles, folders = [""]): CiRun[] {
  const recipes = openRecipes(files);
  const commandsOf = commandLister(files, recipes);
  const withCommands = (job: CiJob): CiRun => {
    const commands = commandsOf(job.steps);
    return { ...job, commands, runsTests: commands.some(({ kind }) => kind === "test") };
  };
  const hasTests = (found: CiRun[]): boolean => found.some(({ runsTests }) => runsTests);
  const runs = [...readWorkflows(files), ...readGitlab(files)].map(withCommands);
  if (!hasTests(runs)) runs.push(...readTravis(files).map(withCommands));
  const standIns = (hasTests(runs) ? [] : folders).flatMap((folder) =>
    USUAL_RECIPES.flatMap((name): CiJob[] => {
      const run = recipes.callOf(name, folder);
      return run ? [{ workflow: "", name, image: null, services: [], steps: [stepOf(run, folder)] }] : [];
    }),
  );
  return [...runs, ...standIns.map(withCommands)]
    .map((run) => ({ run, rank: rankOf(run) }))
    .sort((left, right) => left.rank - right.rank)
    .map(({ run }) => run);
}

export function stepOf(run: string, folder: string): CiStep {
  return { run, folder, action: null, env: {}, needsSecret: false, mayFail: false };
}

/** Lower for a job that is more likely to run the main suite with nothing special about it. */
function rankOf({ workflow, name, services, commands }: CiRun): number {
  const test = commands.find(({ kind }) => kind === "test");
  // Its checks are the usual ones, so a job without tests comes before the special suites.
  if (!test) return 15;
  const settings = Object.values(test.env).join(" ");
  const marks = [
    test.mayFail || test.needsSecret ? 32 : 0,
    SPECIAL_SUITE.test(`${workflow} ${name} ${test.via?.text ?? ""} ${test.text}`) ? 16 : 0,
    commands.some(({ words }) => /^(sed|perl|(pnpm|yarn) add)\b/.test(words.join(" "))) ? 8 : 0,
    OTHER_DATABASE.test(settings) ? 4 : 0,
    services.length > 0 && !/sqlite/i.test(settings) ? 2 : 0,
    /postgres/i.test(settings) ? 1 : 0,
  ];
  return marks.reduce((sum, mark) => sum + mark);
}

/** `ProjectFolder.ciCommands`. Jobs that run just the same there count once. */
export function commandsInFolder(runs: CiRun[], folder: string): string[] {
  const lists = runs.map(({ commands }) =>
    commands.filter((each) => each.folder === folder && !each.needsSecret).map(({ text }) => text),
  );
  return [...new Map(lists.map((list) => [list.join("\n"), list])).values()].flat();
}

import { type Command, Option } from "commander";
import { ATTACH_FLAG, addCommand, lazy } from "../add-command";

const runs = lazy(() => import("./run"));
const log = lazy(() => import("./log"));

export function addRunCommands(program: Command): void {
  addCommand(program, "run", "take one brief from start to end; it never approves the merge")
    .requiredOption("--repo <path-or-url>", "the repository")
    .requiredOption("--brief <file-or-url>", "what to build, in Markdown; an issue on the forge; or example:NAME")
    .option(...ATTACH_FLAG)
    .option("--yes", "sign the plan")
    .option("--follows <run>", "a merged run of the project, which the brief is told about")
    .addOption(
      new Option("--forge <kind>", "open a pull request, with GITHUB_TOKEN or GITEA_TOKEN").choices([
        "github",
        "gitea",
      ]),
    )
    .option("--json", "print the outcome as one line of JSON")
    .action(runs.run);

  addCommand(program, "resume", "carry on every unfinished run")
    .option("--json", "print each outcome as one line of JSON")
    .action(runs.resume);

  addCommand(program, "events", "print a run's log as JSON Lines")
    .requiredOption("--run <id>", "the run")
    .action(log.events);

  addCommand(program, "rebuild", "recreate the projections from the log").action(log.rebuild);
}

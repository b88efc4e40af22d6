import { type Command, Option } from "commander";
import { STACK_NAMES } from "@/server/core/scaffold/answers";
import { addCommand, lazy } from "../add-command";

const actions = lazy(() => import("./new-project"));

export function addNewCommands(program: Command): void {
  addCommand(
    program,
    "new [name]",
    "make a repository with governance documents and green gates; in a terminal, it asks for the rest",
  )
    .addOption(new Option("--stack <stack>", "what kind of project").choices(STACK_NAMES))
    .option("--description <text>", "what it is for, in one line")
    .option("--mcp", "with an MCP server")
    .option("--no-mcp", "without one")
    .option("--folder <path>", "where to make it; default, its name in the current folder")
    .action(actions.newProject);

  addCommand(program, "examples [name]", "list the ready-made briefs, or print one").action(actions.examples);
}

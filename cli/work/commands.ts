import type { Command } from "commander";
import { ATTACH_FLAG, addCommand, lazy } from "../add-command";

const actions = lazy(() => import("./work"));
const JSON_FLAG = ["--json", "print one line of JSON"] as const;

export function addWorkCommands(program: Command): void {
  addCommand(
    program,
    "harness [name-or-json]",
    "show who does each role's work, or set it: built-in, claude-code, codex, attended, an ACP agent's JSON, or unset",
  )
    .option("--role <role>", "the role to set", "default")
    .action(actions.harness);

  const work = addCommand(program, "work", "attended mode: do a run's work with your own interactive agent");
  addCommand(work, "mcp", "serve these commands to an agent over MCP, on standard input and output")
    .option("--yes", "sign the plans of briefs that the agent files")
    .action(lazy(() => import("./mcp-server")).serveMcp);
  addCommand(work, "prompt", "print the prompt that has an agent drive a whole brief").action(async () =>
    console.log((await import("./skills")).drivingPrompt()),
  );
  addCommand(work, "skills <folder>", "copy the skills to an agent's folder, such as ~/.claude/skills").action(
    async (folder) => (await import("./skills")).installSkills(folder),
  );
  addCommand(work, "file", "file the brief on standard input, and print its run's id")
    .requiredOption("--repo <path-or-url>", "the repository")
    .option(...ATTACH_FLAG)
    .option("--yes", "sign the plan")
    .option("--follows <run>", "a merged run of the project, which the brief is told about")
    .action(actions.file);
  addCommand(work, "list", "list the attended work that is open, and who holds it")
    .option("--run <id>", "of this run only")
    .option(...JSON_FLAG)
    .action(actions.list);
  addCommand(work, "next", "take the next piece of work and print it; exit 2 if there is none for you")
    .option("--run <id>", "of this run only, waiting for as long as the factory is busy")
    .option("--role <role>", "of this role only")
    .option("--context <name>", "a new name, for an agent that has seen none of the planning or coding", "main")
    .option("--own-work", "accept a review of your own work, which is then not held out")
    .option("--lease-minutes <number>", "how long the work stays yours after each call; 30 by default", Number)
    .option(...JSON_FLAG)
    .action(actions.next);
  addCommand(work, "show <work>", "print again the instructions, contract, articles and tools of work that you hold")
    .option(...JSON_FLAG)
    .action(actions.show);
  addCommand(
    work,
    "call <work> <tool> [json]",
    "call one of the work's tools in its sandbox; without JSON, it is read from standard input",
  )
    .option("--text <field>", "take this field's value from standard input as it is, such as command or content")
    .option(...JSON_FLAG)
    .action(actions.call);
  addCommand(work, "submit <work> [json]", "finish the work, by calling its submit_ tool")
    .option(...JSON_FLAG)
    .action((id, input, options) => actions.call(id, undefined, input, options));
  addCommand(work, "release <work>", "put work back in the queue, keeping what was done").action(actions.release);
  addCommand(work, "verdict <run>", "print what the gates and reviews have made of a run so far").action(
    actions.verdict,
  );
}

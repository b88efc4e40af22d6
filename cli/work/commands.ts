import type { Command } from "commander";

const load = (): Promise<typeof import("./work")> => import("./work");
const JSON_FLAG = ["--json", "print one line of JSON"] as const;

export function addWorkCommands(program: Command): void {
  program
    .command("harness [name-or-json]")
    .description(
      "show who does each role's work, or set it: built-in, claude-code, codex, attended, an ACP agent's JSON, or unset",
    )
    .option("--role <role>", "the role to set", "default")
    .action(async (text, options) => (await load()).harness(text, options));

  const work = program.command("work").description("attended mode: do a run's work with your own interactive agent");
  work
    .command("mcp")
    .description("serve these commands to an agent over MCP, on standard input and output")
    .option("--yes", "sign the plans of briefs that the agent files")
    .action(async (options) => (await import("./serve-mcp")).serveMcp(options));
  work
    .command("prompt")
    .description("print the prompt that has an agent drive a whole brief")
    .action(async () => console.log((await import("./skills")).drivingPrompt()));
  work
    .command("skills <folder>")
    .description("copy the skills to an agent's folder, such as ~/.claude/skills")
    .action(async (folder) => (await import("./skills")).installSkills(folder));
  work
    .command("file")
    .description("file the brief on standard input, and print its run's id")
    .requiredOption("--repo <path-or-url>", "the repository")
    .option("--yes", "sign the plan")
    .action(async (options) => (await load()).file(options));
  work
    .command("list")
    .description("list the attended work that is open, and who holds it")
    .option("--run <id>", "of this run only")
    .option(...JSON_FLAG)
    .action(async (options) => (await load()).list(options));
  work
    .command("next")
    .description("take the next piece of work and print it; exit 2 if there is none for you")
    .option("--run <id>", "of this run only, waiting for as long as the factory is busy")
    .option("--role <role>", "of this role only")
    .option("--context <name>", "a new name, for an agent that has seen none of the planning or coding", "main")
    .option("--own-work", "accept a review of your own work, which is then not held out")
    .option("--lease-minutes <number>", "how long the work stays yours after each call; 30 by default", Number)
    .option(...JSON_FLAG)
    .action(async (options) => (await load()).next(options));
  work
    .command("show <work>")
    .description("print again the instructions, contract, articles and tools of work that you hold")
    .option(...JSON_FLAG)
    .action(async (id, options) => (await load()).show(id, options));
  work
    .command("call <work> <tool> [json]")
    .description("call one of the work's tools in its sandbox; without JSON, it is read from standard input")
    .option(...JSON_FLAG)
    .action(async (id, tool, input, options) => (await load()).call({ id, tool, input, ...options }));
  work
    .command("submit <work> [json]")
    .description("finish the work, by calling its submit_ tool")
    .option(...JSON_FLAG)
    .action(async (id, input, options) => (await load()).call({ id, input, ...options }));
  work
    .command("release <work>")
    .description("put work back in the queue, keeping what was done")
    .action(async (id) => (await load()).release(id));
  work
    .command("verdict <run>")
    .description("print what the gates and reviews have made of a run so far")
    .action(async (runId) => (await load()).verdict(runId));
}

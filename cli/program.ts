import { Command, InvalidArgumentError, Option } from "commander";
import { description, version } from "@/package.json";
import { addCommand, JSON_FLAG, lazy } from "./add-command";
import { addEnvironmentCommands } from "./environment/commands";
import { addInboxCommands } from "./inbox/commands";
import { addLibraryCommands } from "./library/commands";
import { addNewCommands } from "./new/commands";
import { addRecurringCommands } from "./recurring/commands";
import { addRunCommands } from "./runs/commands";
import { addStorageCommands } from "./storage/commands";
import { addWorkCommands } from "./work/commands";

function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError("Give a number from 0 to 65535.");
  return Number(text);
}

function parseDollars(text: string): number {
  if (!/^\$?(\d+\.?\d*|\.\d+)$/.test(text)) throw new InvalidArgumentError("Give a number, such as 3 or 0.25.");
  return Number(text.replace("$", ""));
}

export function createProgram(): Command {
  const program = new Command("millwright")
    .description(description)
    .version(version)
    .showHelpAfterError("Add --help to see how it is used.");

  addCommand(program, "start", "start the database, the web app and a worker")
    .addOption(new Option("--port <number>", "the port to listen on").default(3000).env("PORT").argParser(parsePort))
    .option("--host <address>", "the address to listen on", "127.0.0.1")
    .option("--no-worker", "leave the work to workers that run elsewhere")
    .action(lazy(() => import("./commands/start")).start);

  addCommand(program, "worker", "start one more worker, on any machine that reaches the database").action(
    lazy(() => import("./commands/worker")).worker,
  );

  program
    .command("web", { hidden: true })
    .requiredOption("--port <number>", "", parsePort)
    .requiredOption("--host <address>")
    .action(lazy(() => import("./commands/web")).web);

  // The launcher asks a process that ends, since Prisma would otherwise hold its memory for good.
  program.command("setup-path", { hidden: true }).action(async () => {
    console.log((await (await import("@/server/team/access-links")).ownerSetupPath()) ?? "");
  });

  addNewCommands(program);
  addRunCommands(program);
  addInboxCommands(program);
  addCommand(program, "report", "print a Markdown digest of a run, or of a period; default, the last 7 days")
    .addOption(new Option("--run <id>", "one run").conflicts(["from", "to", "days", "repo"]))
    .option("--from <day>", "the first day, as YYYY-MM-DD in UTC")
    .option("--to <day>", "the last day; default, today")
    .addOption(new Option("--days <number>", "how many days, up to the last").argParser(Number).conflicts("from"))
    .option("--repo <path-or-url>", "only this project")
    .action(lazy(() => import("./commands/report")).report);
  addRecurringCommands(program);
  addWorkCommands(program);
  addEnvironmentCommands(program);
  addStorageCommands(program);

  addCommand(program, "check", "run a repository's set-up and gates in the sandbox, with no model")
    .requiredOption("--repo <path-or-url>", "the repository")
    .option("--json", "print the result as one line of JSON")
    .addOption(new Option("--shell", "open a shell in a gate's sandbox instead").conflicts("json"))
    .action(lazy(() => import("./commands/check")).check);

  const agent = addCommand(program, "agent", "work with AGENT.md files");
  addLibraryCommands(program, agent);
  addCommand(agent, "run <file>", "run one AGENT.md in a sandbox, streaming its answer")
    .requiredOption("--prompt <text>", "what to ask of it")
    .action(lazy(() => import("./commands/agent-run")).agentRun);

  addCommand(program, "models [connection]", "list the connected providers' models, and propose one for each role")
    .option(...JSON_FLAG)
    .action(lazy(() => import("./commands/models")).models);

  addCommand(program, "price <model>", "give a model's price, in US dollars per million tokens")
    .option("--input <dollars>", "the price of input", parseDollars)
    .option("--output <dollars>", "the price of output", parseDollars)
    .addOption(new Option("--free", "it costs nothing, as a local model").conflicts(["input", "output"]))
    .action(lazy(() => import("./commands/price")).price);

  addCommand(program, "reset-password <email>", "print a one-time link that sets an account's password").action(
    lazy(() => import("./commands/reset-password")).resetPassword,
  );

  addCommand(program, "doctor", "check the prerequisites, and print the fix for each that fails").action(
    lazy(() => import("./commands/doctor")).doctor,
  );

  addCommand(program, "backup <file>", "write the whole database to a new file, while the instance runs or not").action(
    lazy(() => import("./commands/backup")).backup,
  );

  addCommand(program, "restore <file>", "load a backup into an empty instance").action(
    lazy(() => import("./commands/restore")).restore,
  );

  addCommand(program, "rotate-key", "seal the stored secrets with a new key, and sign everybody out").action(
    lazy(() => import("./commands/rotate-key")).rotateKey,
  );

  return program;
}

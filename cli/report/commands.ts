import { type Command, Option } from "commander";
import { addCommand } from "../add-command";

export function addReportCommand(program: Command): void {
  addCommand(program, "report", "print a Markdown digest of a run, or of a period; default, the last 7 days")
    .addOption(new Option("--run <id>", "one run").conflicts(["from", "to", "days", "repo"]))
    .option("--from <day>", "the first day, as YYYY-MM-DD in UTC")
    .option("--to <day>", "the last day; default, today")
    .addOption(new Option("--days <number>", "how many days, up to the last").argParser(Number).conflicts("from"))
    .option("--repo <path-or-url>", "only this project")
    .action(async (options) => (await import("./report")).report(options));
}

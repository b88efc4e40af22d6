import type { Command } from "commander";
import { PRESETS } from "@/server/core/recurring/presets";
import { addCommand, DEFAULT, JSON_FLAG, lazy, REPO } from "../add-command";

const BRIEF = ["--brief <file-or-url>", "what to build, in Markdown; it is read once, now"] as const;
const SCHEDULE = ["--schedule <schedule>", `${Object.keys(PRESETS).join(", ")}, or five cron fields`] as const;
const ZONE = ["--time-zone <zone>", "such as Europe/Berlin"] as const;
const TITLE = ["--title <text>", "its runs' title"] as const;

export function addRecurringCommands(program: Command): void {
  const actions = lazy(() => import("./recurring"));
  const recurring = addCommand(program, "recurring", "briefs that are filed on a schedule");
  addCommand(recurring, "list [id]", "list them with their next times, or show one with its brief", DEFAULT)
    .option(...JSON_FLAG)
    .action(actions.list);
  addCommand(recurring, "add", "have a brief filed on a schedule")
    .requiredOption(...REPO)
    .requiredOption(...BRIEF)
    .requiredOption(...SCHEDULE)
    .option(ZONE[0], `${ZONE[1]}; default, this machine's`)
    .option(...TITLE)
    .action(actions.add);
  addCommand(recurring, "edit <id>", "change what is given, and make it yours")
    .option(...BRIEF)
    .option(...SCHEDULE)
    .option(...ZONE)
    .option(...TITLE)
    .action(actions.edit);
  for (const [verb, description] of [
    ["pause", "file no more runs until it is resumed"],
    ["resume", "go on from its next time, and make it yours"],
    ["delete", "remove it; its runs stay"],
  ] as const) {
    addCommand(recurring, `${verb} <id>`, description).action((id) => actions.change(id, verb));
  }
}

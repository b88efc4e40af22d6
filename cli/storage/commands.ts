import { type Command, InvalidArgumentError } from "commander";
import { addCommand, lazy } from "../add-command";

function checkDays(text: string): string {
  if (!/^(\d{1,9}|forever)$/i.test(text)) throw new InvalidArgumentError('Give a number of days, or "forever".');
  return text;
}

export function addStorageCommands(program: Command): void {
  addCommand(
    program,
    "retention",
    'show or set for how many days after a run\'s end its bulky logs are kept, or "forever"',
  )
    .option("--gate-output <days>", "the logs of gates", checkDays)
    .option("--tool-output <days>", "what agents' tools answered", checkDays)
    .option("--transcripts <days>", "prompts, replies and tool output", checkDays)
    .option("--checkpoints <days>", "mid-attempt commits that later ones replaced", checkDays)
    .option("--attachments <days>", "files that came with briefs and comments", checkDays)
    .option("--apply", "remove what has expired now, rather than within the hour")
    .action(lazy(() => import("./retention")).retention);

  addCommand(
    program,
    "purge",
    "remove a secret from the log, on the record; it is read from standard input or a prompt",
  )
    // Commander's own refusals would print the secret once more.
    .allowExcessArguments()
    .allowUnknownOption()
    .action(lazy(() => import("./purge")).purge);
}

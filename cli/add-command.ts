import type { Command } from "commander";

export const REPO = ["--repo <path-or-url>", "the project's repository"] as const;
export const JSON_FLAG = ["--json", "print JSON"] as const;

export function addCommand(parent: Command, usage: string, description: string): Command {
  return parent.command(usage).description(description);
}

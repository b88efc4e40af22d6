import type { Command, CommandOptions } from "commander";

export const REPO = ["--repo <path-or-url>", "the project's repository"] as const;
export const ATTACH_FLAG = [
  "--attach <file>",
  "an image or a file to send along; give it again for more",
  (file: string, earlier: string[] = []) => [...earlier, file],
] as const;
export const JSON_FLAG = ["--json", "print JSON"] as const;
/** For the subcommand that runs when none is named. */
export const DEFAULT = { isDefault: true };

export function addCommand(parent: Command, usage: string, description: string, options?: CommandOptions): Command {
  return parent.command(usage, options).description(description);
}

type Actions = Record<string, (...args: never[]) => Promise<unknown>>;

/**
 * Stands in for a module until one of its functions is called, so that a command loads no more than it uses. Commander
 * gives an action the command's arguments, and then its options.
 */
export function lazy<Module extends Actions>(load: () => Promise<Module>): Module {
  return new Proxy({} as Module, {
    get:
      (_, name: string) =>
      async (...args: never[]) =>
        (await load())[name]?.(...args),
  });
}

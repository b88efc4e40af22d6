import { posix } from "node:path";
import { packageScripts } from "@/server/core/ecosystems";
import { enclosingFolders } from "@/server/core/ecosystems/paths";
import type { RepoSettings } from "@/server/core/settings/repo-settings";
import { parseShell } from "@/server/core/shell/parse-shell";
import type { CommitFiles } from "@/server/core/shell/shell-text";

const MAX_TEXTS = 500;
const MAX_FOLDERS = 100;
/** These come before a program's name, or start the program that follows them. */
const BEFORE_PROGRAM =
  /^(\w+=.*|-.*|\d+[smh]?|if|elif|while|until|!|then|else|do|\{|time|timeout|exec|env|nice|xargs|xvfb-run|cross-env)$/s;

interface Command {
  text: string;
  folder: string;
}

/** Every command of the settings, with the folder that it starts in. */
export function commandsOf({ setup, prepare, gates, services, preview }: RepoSettings): Command[] {
  const ofServices = services.flatMap((service) => (typeof service === "string" ? [] : [service.run, service.ready]));
  const inRoot = [setup, prepare, ...ofServices, preview?.run].map((text) => ({ text, folder: "." }));
  const ofGates = gates.flatMap(({ run, examples = [], cwd = "." }) =>
    [run, ...examples.map((example) => example.run)].map((text) => ({ text, folder: posix.join(cwd, ".") })),
  );
  return [...inRoot, ...ofGates].filter((command): command is Command => Boolean(command.text));
}

/** The programs that the commands and their package scripts call, as written, and the folders in which they do. */
export async function calledPrograms(
  commands: Command[],
  files: CommitFiles,
): Promise<{ programs: string[]; folders: string[] }> {
  const programs = new Set<string>();
  const folders = new Set(["."]);
  const queue = new Map(commands.map((command) => [JSON.stringify([command.text, command.folder]), command]));
  for (const { text, folder: start } of queue.values()) {
    let folder = start;
    for (const { words, operators } of parseShell(text).commands) {
      const at = words.findIndex(({ raw }) => !BEFORE_PROGRAM.test(raw));
      const [program, argument] = at < 0 ? [] : words.slice(at);
      if (program?.value === "cd") folder = posix.join(folder, argument?.value ?? ".", ".");
      else if (program) {
        programs.add(program.value);
        for (const each of enclosingFolders(`${folder}/file`).reverse()) folders.add(each);
        for (const script of (await packageScripts.scriptsCalledBy(words, folder, files)) ?? []) {
          const command = { text: script.text, folder: script.folder ?? folder };
          if (queue.size < MAX_TEXTS) queue.set(JSON.stringify([command.text, command.folder]), command);
        }
      }
      if (operators.includes(")")) folder = start;
    }
  }
  return {
    programs: [...programs],
    folders: [...folders].slice(0, MAX_FOLDERS).map((folder) => (folder === "." ? "" : folder)),
  };
}

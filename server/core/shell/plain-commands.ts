import { parseShell } from "./parse-shell";

/** Each command of a text as one line, with `word` for what is in quotes. Null if they may not be all that it runs. */
export function plainCommands(text: string): string[] | null {
  const { commands, isPlain } = parseShell(text);
  if (!isPlain || /\$\(|`/.test(text)) return null;
  return commands.map(({ words }) => words.map(({ raw }) => raw.replace(/'[^']*'|"[^"]*"/g, "word")).join(" "));
}

import { quote } from "@/server/core/text/quote";

/** A command that runs in a folder, for a list of commands that start at the root. */
export function runIn(folder: string, command: string): string {
  return folder === "" || folder === "." ? command : `(cd ${quote(folder)} && ${command})`;
}

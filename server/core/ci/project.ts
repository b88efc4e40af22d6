import type { ProposedSetup } from "@/server/core/ecosystems/ecosystem";
import { within } from "@/server/core/ecosystems/paths";
import { ecosystemOf } from "./check-kinds";
import type { CiCommand } from "./list-commands";

/** One language's project in one folder, and what that language proposes for it. */
export interface Project {
  folder: string;
  ecosystem: string;
  proposal: ProposedSetup;
}

/** The innermost project that a command runs in, of the command's language if that can be told. */
export function projectOf(
  { words, folder }: Pick<CiCommand, "words" | "folder">,
  projects: Project[],
): Project | undefined {
  const ecosystem = ecosystemOf(words);
  return projects
    .filter((each) => (ecosystem ?? each.ecosystem) === each.ecosystem && isInside(folder, each.folder))
    .sort((left, right) => right.folder.length - left.folder.length)[0];
}

export function isInside(folder: string, outer: string): boolean {
  return folder === outer || within(outer, folder) !== null;
}

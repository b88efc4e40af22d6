import { checkIds } from "./check-names";
import { readFiles } from "./read-objects";
import { runGit } from "./run-git";

/** The text of each file of a commit that holds a line of one of the texts. They are never among git's arguments. */
export async function readFilesHolding(gitDir: string, commit: string, texts: readonly string[]): Promise<string[]> {
  checkIds(commit);
  const longestLine = (text: string): string => text.split(/\r?\n/).reduce((a, b) => (b.length > a.length ? b : a));
  const input = texts.map(longestLine).filter(Boolean).join("\n");
  if (!input) return [];
  const { stdout } = await runGit({ gitDir, args: ["grep", "-lzF", "-f", "-", commit], input, allow: [1] });
  const paths = stdout
    .toString()
    .split("\0")
    .slice(0, -1)
    .map((name) => name.slice(commit.length + 1));
  return Array.from((await readFiles(gitDir, commit, paths)).values(), String);
}

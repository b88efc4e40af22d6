import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { checkIds } from "./check-names";
import { EMPTY_TREE } from "./repository";
import { runGit } from "./run-git";

/** What .gitattributes says of how a file is stored. */
export interface Attributes {
  filter?: string;
  /** Git makes its line endings LF, whatever they were in the commit before. */
  isNormalised: boolean;
}

/** The value that `git check-attr` printed, if the attribute was given one. */
export function attributeValue(printed = ""): string | undefined {
  return ["", "set", "unset", "unspecified"].includes(printed) ? undefined : printed;
}

/** The commit's .gitattributes files, as `git update-index --index-info` takes them. */
async function attributeFiles(gitDir: string, commit: string): Promise<Buffer> {
  checkIds(commit);
  const { stdout } = await runGit({
    gitDir,
    args: ["diff-tree", "-r", "-z", EMPTY_TREE, commit, "--", ":(glob)**/.gitattributes"],
    env: { GIT_LITERAL_PATHSPECS: undefined },
  });
  return Buffer.from(stdout.toString("latin1").replace(/:0+ (\d+) 0+ (\w+) A\0/g, "$1 $2\t"), "latin1");
}

/**
 * The attributes of these paths at a commit; none where it has no .gitattributes. Git before 2.40 reads them from an
 * index only, so it is given one that holds just those files.
 */
export async function readAttributes(
  gitDir: string,
  commit: string,
  paths: readonly string[],
): Promise<Map<string, Attributes>> {
  const entries = paths.length > 0 ? await attributeFiles(gitDir, commit) : null;
  if (!entries?.length) return new Map();
  const folder = await mkdtemp(join(tmpdir(), "millwright-attributes-"));
  try {
    const place = { gitDir, env: { GIT_INDEX_FILE: join(folder, "index") } };
    await runGit({ ...place, args: ["update-index", "-z", "--index-info"], input: entries });
    const args = ["check-attr", "--cached", "-z", "--stdin", "filter", "text", "eol"];
    const { stdout } = await runGit({ ...place, args, input: paths.map((path) => `${path}\0`).join("") });
    // Each answer is a path, an attribute's name and its value.
    const values = String(stdout)
      .split("\0")
      .filter((_, index) => index % 3 === 2);
    return new Map(
      paths.map((path, index) => {
        const [filter, text, eol] = values.slice(3 * index, 3 * index + 3);
        const isNormalised = text === "set" || (text === "unspecified" && attributeValue(eol) !== undefined);
        return [path, { filter: attributeValue(filter), isNormalised }];
      }),
    );
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

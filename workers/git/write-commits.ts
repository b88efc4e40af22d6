import { checkIds } from "./check-names";
import { rememberTree } from "./read-objects";
import type { PathWrite } from "./read-trees";
import { gitText, IDENTITY } from "./run-git";

export interface CommitDraft {
  /** A number is the place of an earlier draft in the same batch. */
  parents: (string | number)[];
  /** The tree that the edits apply to, if not the first parent's. */
  tree?: string;
  edits?: PathWrite[];
  message: string;
  at: number;
}

interface WrittenCommit {
  commit: string;
  tree: string;
}

/** Reset before and after use, so it is never written and takes no lock. */
const REF = "refs/drafts/unsaved";

function quote(path: string): string {
  return `"${path.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
}

function describe({ parents, tree, edits = [], message, at }: CommitDraft, index: number): string[] {
  checkIds(...[tree, ...parents].filter((id) => typeof id === "string"));
  const bytes = Buffer.from(`${message.replaceAll("\0", "").trimEnd()}\n`).toString("latin1");
  const links = [...new Set(parents)].map((parent) => (typeof parent === "number" ? `:${parent + 1}` : parent));
  return [
    `reset ${REF}`,
    `commit ${REF}`,
    `mark :${index + 1}`,
    `committer ${IDENTITY.name} <${IDENTITY.email}> ${Math.floor(at / 1000)} +0000`,
    `data ${bytes.length}`,
    bytes,
    ...links.map((link, place) => `${place === 0 ? "from" : "merge"} ${link}`),
    ...(tree ? [`M 040000 ${tree} ""`] : []),
    // Deletions go first, as a file may give way to a folder of the same name.
    ...edits.filter(({ after }) => !after).map(({ path }) => `D ${quote(path)}`),
    ...edits.filter(({ after }) => after).map(({ path, after }) => `M ${after} ${quote(path)}`),
    "",
    `get-mark :${index + 1}`,
    `ls :${index + 1} ""`,
  ];
}

/** Writes any number of commits with one process. The same drafts give the same commits. */
export async function writeCommits(gitDir: string, drafts: CommitDraft[]): Promise<WrittenCommit[]> {
  const script = [...drafts.flatMap(describe), `reset ${REF}`, "", "done", ""].join("\n");
  const output = await gitText({
    gitDir,
    args: ["fast-import", "--quiet", "--done"],
    input: Buffer.from(script, "latin1"),
  });
  return [...output.matchAll(/^(\w{40})\n040000 tree (\w{40})/gm)].map(([, commit = "", tree = ""]) => {
    rememberTree(gitDir, commit, tree);
    return { commit, tree };
  });
}

/** Writes the drafts and returns the last. */
export async function writeTip(gitDir: string, drafts: CommitDraft[]): Promise<WrittenCommit> {
  const tip = (await writeCommits(gitDir, drafts))[drafts.length - 1];
  if (!tip) throw new Error("git fast-import wrote fewer commits than it was given.");
  return tip;
}

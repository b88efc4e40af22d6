import { checkIds } from "./check-names";
import { rememberTree } from "./read-objects";
import { type PathWrite, readListing, storedPath } from "./read-trees";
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

export interface WrittenCommit {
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

/** Writes any number of commits with one process, one for each draft. The same drafts give the same commits. */
export async function writeCommits<Drafts extends [CommitDraft] | CommitDraft[]>(
  gitDir: string,
  drafts: Drafts,
): Promise<{ [Place in keyof Drafts]: WrittenCommit }> {
  const script = [...drafts.flatMap(describe), `reset ${REF}`, "", "done", ""].join("\n");
  const output = await gitText({
    gitDir,
    args: ["fast-import", "--quiet", "--done"],
    input: Buffer.from(script, "latin1"),
  });
  const written = [...output.matchAll(/^(\w{40})\n040000 tree (\w{40})/gm)].map(([, commit = "", tree = ""]) => {
    rememberTree(gitDir, commit, tree);
    return { commit, tree };
  });
  if (written.length < drafts.length) throw new Error("git fast-import wrote fewer commits than it was given.");
  return written as { [Place in keyof Drafts]: WrittenCommit };
}

export async function writeCommit(gitDir: string, draft: CommitDraft): Promise<string> {
  return (await writeCommits(gitDir, [draft]))[0].commit;
}

export async function amendCommit(gitDir: string, commit: string, files: Map<string, Buffer | null>): Promise<string> {
  checkIds(commit);
  const [header, listing] = await Promise.all([
    gitText({ gitDir, args: ["log", "-1", "--format=%T%x00%P%x00%ct%x00%B", commit] }),
    readListing(gitDir, commit),
  ]);
  const [tree, parents = "", seconds, message = ""] = header.split("\0");
  const edits = [];
  for (const [name, input] of files) {
    const path = storedPath(name);
    const mode = listing.files.get(path)?.split(" ")[0] ?? "100644";
    const blob = input && (await gitText({ gitDir, args: ["hash-object", "-w", "--stdin"], input }));
    edits.push({ path, after: blob && `${mode} ${blob}` });
  }
  return writeCommit(gitDir, { parents: parents.split(" "), tree, edits, message, at: Number(seconds) * 1000 });
}

import type { FileChange } from "@/server/core/changes/file-change";
import { conflictOffsets, deliberateConflicts, diffSize, lineAt, saysGenerated } from "@/server/core/changes/scan-text";
import type { Defect } from "@/server/core/run/findings/defect";
import type { RepoSettings } from "@/server/core/settings/repo-settings";
import { readFilesHolding } from "@/workers/git/read-files-holding";
import type { Repository } from "@/workers/git/repository";
import { addedSecrets, type CodeBefore, leftMarks } from "./scan-secrets";

/** With one kind of line ending, and without the NULs that part the letters of UTF-16. */
function searchable(text: string): string {
  return text
    .replace(/\0{2,}/g, "\n")
    .replaceAll("\0", "")
    .replaceAll("\r\n", "\n");
}

function openBefore(repository: Repository, bases: [string, ...string[]], changes: FileChange[]): CodeBefore {
  let reading: Promise<Map<string, string>> | undefined;
  const changed = (): Promise<Map<string, string>> => {
    const paths = changes.filter(({ status }) => status !== "added").map(({ path }) => path);
    reading ??= repository
      .readTexts(bases[0], paths)
      .then((texts) => new Map(Array.from(texts, ([path, text]) => [path, searchable(text)])));
    return reading;
  };
  return {
    textOf: async (file) => (await changed()).get(file) ?? "",
    async holding(texts) {
      const holds = (file: string): boolean => texts.some((text) => file.includes(text));
      const near = [...(await changed()).values()].filter(holds);
      if (near.length > 0 && texts.length === 1) return near;
      const found = await Promise.all(bases.map((base) => readFilesHolding(repository.gitDir, base, texts)));
      return [...near, ...found.flat().map(searchable).filter(holds)];
    },
  };
}

/** Reads whole files rather than a diff, which can be cut short, and the base only if something turns up. */
export async function scanChange(options: {
  repository: Repository;
  settings: RepoSettings;
  base: string;
  /** What is being merged in. Its secrets are not the change's doing either. */
  upstream?: string | null;
  commit: string;
  changes: FileChange[];
  /** The project's secret variables, by name. */
  secrets?: Record<string, string>;
  /** The secrets that agents see only as marks. */
  hidden?: string[];
}): Promise<Defect[]> {
  const { repository, settings, base, upstream, commit, changes, secrets: variables = {}, hidden = [] } = options;
  // Git counts no lines in what it takes for binary, such as UTF-16 and files marked `-diff`.
  const scanned = changes.filter(({ status, added, removed }) => status !== "deleted" && (added > 0 || removed === 0));
  const paths = scanned.map(({ path }) => path);
  const texts = await repository.readTexts(commit, paths);
  const before = openBefore(repository, upstream ? [base, upstream] : [base], changes);

  const defects: Defect[] = [];
  for (const [file, whole] of texts) {
    const text = searchable(whole);
    const each = { file, text, isBinary: whole.includes("\0") };
    defects.push(
      ...(await addedSecrets(each, { before, settings, variables })),
      ...(await leftMarks(each, before, hidden)),
    );
    const conflicts = conflictOffsets(text);
    if (conflicts.length > 0 && conflicts.length > deliberateConflicts(await before.textOf(file))) {
      const line = lineAt(text, conflicts[0] as number);
      const summary = `${file} still holds conflict markers, from line ${line}. Settle the conflict and remove them.`;
      defects.push({ severity: "S2", rule: "conflict-markers", file, line, summary });
    }
  }

  const size = diffSize(changes, new Set([...texts].filter(([, text]) => saysGenerated(text)).map(([path]) => path)));
  const limit = settings.limits.diffLines;
  if (size > limit) {
    defects.push({
      severity: "S4",
      rule: "diff-size",
      summary: `The change is ${size} lines, over the limit of ${limit}.`,
    });
  }
  return defects;
}

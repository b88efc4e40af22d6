import { type Loss, lostBytes } from "@/server/core/changes/lost-bytes";
import { filterProblem, isLfsPointer, SUBMODULE_MODE } from "@/server/core/claims/uncommittable";
import { isLockfile } from "@/server/core/ecosystems/manifests";
import { baseName } from "@/server/core/ecosystems/paths";
import type { Defect } from "@/server/core/run/findings/defect";
import type { Issue } from "@/server/core/run/issues/state";
import { findingsOf, issueAt, preparedAttempt } from "@/server/core/run/lookup";
import { type Attributes, readAttributes } from "@/workers/git/read-attributes";
import { type PathEdit, readablePath, readDifference } from "@/workers/git/read-trees";
import type { Repository } from "@/workers/git/repository";
import type { JobContext } from "@/workers/jobs/context/job-context";
import type { Workspace } from "@/workers/sandbox/workspace/workspace";
import { commitTree } from "./commit-work";

const MAX_DEFECTS = 20;
const RESTORED = "The file is again as it was before this issue.";

/** A path that the work has added or changed. */
interface WrittenPath {
  path: string;
  /** Where it was before: the same path, or a deleted one with the same content or name. */
  origin: string | undefined;
  isSubmodule: boolean;
  /** False for a symbolic link or a submodule. */
  isFile: boolean;
  /** It was only moved, or made executable. */
  isIntact: boolean;
}

function writtenIn(edits: PathEdit[]): WrittenPath[] {
  const blobOf = (entry: string | null): string | undefined => entry?.split(" ")[1];
  const deleted = edits.filter(({ after }) => !after);
  const byBlob = new Map(deleted.map((edit) => [blobOf(edit.before), edit]));
  const byName = new Map(deleted.map((edit) => [baseName(edit.path), edit]));
  return edits.flatMap((edit) => {
    const { path, before, after } = edit;
    if (!after) return [];
    const origin = before ? edit : (byBlob.get(blobOf(after)) ?? byName.get(baseName(path)));
    return {
      path,
      origin: origin?.path,
      isSubmodule: after.startsWith(SUBMODULE_MODE),
      isFile: after.startsWith("100"),
      isIntact: blobOf(after) === blobOf(origin?.before ?? null),
    };
  });
}

/** The edits since the base, but for files that a person has mended: their own git has run the filters. */
async function codersEdits(repository: Repository, issue: Issue, commit: string): Promise<PathEdit[]> {
  const { base, start } = preparedAttempt(issue);
  const mended = new Set(issue.attempts.flatMap(({ mendedOn, submission }) => (mendedOn && submission?.files) || []));
  if (mended.size > 0) for (const { path } of await repository.changes(start, commit)) mended.delete(path);
  const { edits } = await readDifference(repository.gitDir, base, commit);
  return edits.map((edit) => ({ ...edit, path: readablePath(edit.path) })).filter(({ path }) => !mended.has(path));
}

function whyUncommittable(
  { path, origin, isSubmodule, isFile, isIntact }: WrittenPath,
  { attributes, wasPointer }: { attributes: Map<string, Attributes>; wasPointer: boolean },
): string | null {
  if (isSubmodule) return "is a submodule, which stays at its commit";
  if (!isFile) return null;
  const [filter, earlierFilter] = [attributes.get(path)?.filter, attributes.get(origin ?? path)?.filter];
  if (isIntact) return filter === earlierFilter ? null : filterProblem(filter ?? earlierFilter);
  return filterProblem(filter ?? (wasPointer ? "lfs" : undefined));
}

function cannotCommit(file: string, problem: string): Defect {
  const summary = `${file} ${problem}, so the change to it cannot be committed.`;
  const detail = `${RESTORED} If the issue cannot do without that change, call give_up and say so.`;
  return { severity: "S2", rule: "uncommittable", file, summary, detail };
}

/** A change that may be meant goes back once. If the coder hands it in again, a person is asked. */
function lossDefect(file: string, { what, certain, lasting }: Loss, wentBack: boolean): Defect {
  const defect = { rule: "lost-bytes", file, summary: `${file} ${what}.` };
  if (wentBack && !certain) return { ...defect, severity: "S3", detail: "The coder was told, and kept the change." };
  const detail = [
    lasting ? `${RESTORED} Make your change with edit, which keeps every other byte.` : "Change that back.",
    ...(certain ? [] : ["If the issue does need this, hand it in again, and a person will be asked."]),
  ];
  return { ...defect, severity: "S2", detail: detail.join(" ") };
}

/** What is wrong with the commit's files, and which of them only their base can put right. */
async function findFaults(
  { job, repository }: JobContext,
  issue: Issue,
  commit: string,
): Promise<{ faults: Defect[]; restore: string[] }> {
  const { base } = preparedAttempt(issue);
  const edits = await codersEdits(repository, issue, commit);
  const written = writtenIn(edits);
  const compared = written.filter(({ origin, isFile, isIntact }) => origin && isFile && !isIntact);
  const pathsOf = (files: { path: string }[]): string[] => files.map(({ path }) => path);
  const origins = compared.flatMap(({ origin }) => origin ?? []);
  const [attributes, before, after] = await Promise.all([
    readAttributes(repository.gitDir, commit, pathsOf(edits)),
    repository.readFiles(base, origins),
    repository.readFiles(commit, pathsOf(compared)),
  ]);
  const changesAttributes = edits.some(({ path }) => baseName(path) === ".gitattributes");
  const earlierLosses = findingsOf(job.latest(), issue).filter(({ rule }) => rule === "lost-bytes");
  const wentBack = new Set(earlierLosses.map(({ file }) => file));
  const faults: Defect[] = [];
  const restore: string[] = [];
  for (const file of written) {
    const { path, origin = path } = file;
    const [old, now] = [before.get(origin), after.get(path)];
    const wasPointer = origin === path && !changesAttributes && old !== undefined && isLfsPointer(old);
    const problem = whyUncommittable(file, { attributes, wasPointer });
    const loss = old && now && !problem ? lostBytes(old, now, attributes.get(path)?.isNormalised) : null;
    // A file of the same name in another folder may be a different file, and a package manager writes in a form of its own.
    const counts = loss && (loss.certain || (origin === path && !isLockfile(path)));
    const fault = problem ? cannotCommit(path, problem) : counts && lossDefect(path, loss, wentBack.has(path));
    if (!fault) continue;
    faults.push(fault);
    if (problem || (loss?.lasting && fault.severity === "S2")) restore.push(path, origin);
  }
  return { faults, restore };
}

/**
 * Checks that a submission holds what its coder meant, whichever tool wrote it. A workspace has no history, so the
 * factory itself puts back each file that was damaged for good or cannot be committed.
 */
export async function screenWork(
  context: JobContext,
  key: string,
  commit: string,
  workspace: Workspace | undefined,
): Promise<{ commit: string; faults: Defect[] }> {
  const { repository } = context;
  const issue = issueAt(context.job.latest(), key);
  const { base, mendedOn } = preparedAttempt(issue);
  if (mendedOn) return { commit, faults: [] };
  const [found, strays = []] = await Promise.all([findFaults(context, issue, commit), workspace?.filesInSubmodules()]);
  const inSubmodules = strays.map((path) => cannotCommit(path, "is in a submodule"));
  const faults = [...found.faults, ...inSubmodules].slice(0, MAX_DEFECTS);
  if (found.restore.length === 0) return { commit, faults };
  const tree = await repository.treeOf(await repository.withFiles({ commit, from: base, paths: found.restore }));
  return { commit: await commitTree(context, key, tree), faults };
}

import type { FileChange } from "@/server/core/file-change";
import type { Defect } from "@/server/core/finding";
import { filterProblem, isLfsPointer, SUBMODULE_MODE } from "@/server/core/plan/uncommittable";
import { type Loss, lostBytes } from "@/server/core/proof/lost-bytes";
import { baseName } from "@/server/core/proof/test-paths";
import { findingsOf, issueAt, lastAttempt, must } from "@/server/core/run/lookup";
import { readFilters } from "@/workers/git/read-filters";
import { readListing, storedPath } from "@/workers/git/read-trees";
import type { Repository } from "@/workers/git/repository";
import type { Workspace } from "@/workers/sandbox/workspace";
import type { Bench } from "./bench";
import { type Committed, commitTree } from "./commit-work";

const MAX_DEFECTS = 20;
const RESTORED = "The file is again as it was before this issue.";

interface Work {
  repository: Repository;
  base: string;
  commit: string;
  changes: FileChange[];
  /** The files that were changed or deleted, as they were. */
  before: Map<string, Buffer>;
}

function cannotCommit(file: string, problem: string): Defect {
  const summary = `${file} ${problem}, so the change to it cannot be committed.`;
  const detail = `${RESTORED} If the issue cannot do without that change, call give_up and say so.`;
  return { severity: "S2", rule: "uncommittable", file, summary, detail };
}

async function uncommittable({ repository, base, commit, changes, before }: Work): Promise<Defect[]> {
  const { gitDir } = repository;
  const { files } = await readListing(gitDir, base);
  const changesAttributes = changes.some(({ path }) => baseName(path) === ".gitattributes");
  const rules = changesAttributes ? (await readListing(gitDir, commit)).files : files;
  const filters = await readFilters(
    gitDir,
    rules,
    changes.map(({ path }) => path),
  );
  // A file that is only moved, or made executable, keeps what its filter made of it.
  const filtered = changes.filter(({ path, status }) => filters.has(path) && status !== "added");
  const stored = new Set(filtered.map(({ path }) => files.get(storedPath(path))?.split(" ")[1]));
  return changes.flatMap(({ path, mode, blob }) => {
    if (mode === SUBMODULE_MODE) return cannotCommit(path, "is a submodule, which stays at its commit");
    if (blob === null || stored.has(blob) || !mode.startsWith("100")) return [];
    const old = before.get(path);
    const wasPointer = old && !changesAttributes && isLfsPointer(old);
    const problem = filterProblem(filters.get(path) ?? (wasPointer ? "lfs" : undefined));
    return problem ? cannotCommit(path, problem) : [];
  });
}

async function losses({ repository, commit, changes, before }: Work): Promise<(Loss & { file: string })[]> {
  const deleted = new Map(changes.filter(({ blob }) => !blob).map(({ path }) => [baseName(path), path]));
  // A file that was moved to another folder is compared with what it was there.
  const originOf = ({ path, status }: FileChange): string | undefined =>
    status === "modified" ? path : status === "added" ? deleted.get(baseName(path)) : undefined;
  const compared = changes.filter((change) => originOf(change) !== undefined);
  const after = await repository.readFiles(
    commit,
    compared.map(({ path }) => path),
  );
  return compared.flatMap((change) => {
    const [old, now] = [before.get(originOf(change) ?? ""), after.get(change.path)];
    const loss = old && now && lostBytes(old, now);
    return loss && (change.status === "modified" || loss.certain) ? { ...loss, file: change.path } : [];
  });
}

/** A change that may be meant goes back once. If the coder hands it in again, a person is asked. */
function lossDefect({ file, what, certain, lasting }: Loss & { file: string }, wentBack: boolean): Defect {
  const defect = { rule: "lost-bytes", file, summary: `${file} ${what}.` };
  if (wentBack && !certain) return { ...defect, severity: "S3", detail: "The coder was told, and kept the change." };
  const detail = [
    lasting ? `${RESTORED} Make your change with edit, which keeps every other byte.` : "Change that back.",
    ...(certain ? [] : ["If the issue does need this, hand it in again, and a person will be asked."]),
  ];
  return { ...defect, severity: "S2", detail: detail.join(" ") };
}

/**
 * Checks that a submission holds what its coder meant, whichever tool wrote it. A workspace has no history, so the
 * factory itself puts back each file that was damaged for good or cannot be committed.
 */
export async function screenWork(
  bench: Bench,
  key: string,
  committed: Committed,
  workspace: Workspace | undefined,
): Promise<Committed & { faults: Defect[] }> {
  const { repository } = bench;
  const run = bench.job.latest();
  const issue = issueAt(run, key);
  const { prepared, mendedOn } = lastAttempt(issue);
  const { base, start } = must(prepared, "base");
  const { commit } = committed;
  // A person's own git has run the filters, and what they did to a file is theirs to decide.
  if (mendedOn) return { ...committed, faults: [] };
  const mended = new Set(issue.attempts.flatMap(({ mendedOn, submission }) => (mendedOn && submission?.files) || []));
  if (mended.size > 0) for (const { path } of await repository.changes(start, commit)) mended.delete(path);

  const changes = (await repository.changes(base, commit)).filter(({ path }) => !mended.has(path));
  const earlier = changes.filter(({ status }) => status !== "added").map(({ path }) => path);
  const work = { repository, base, commit, changes, before: await repository.readFiles(base, earlier) };
  const [refused, lost, strays = []] = await Promise.all([
    uncommittable(work),
    losses(work),
    workspace?.filesInSubmodules(),
  ]);

  const wentBack = new Set(findingsOf(run, issue).flatMap(({ rule, file }) => (rule === "lost-bytes" ? [file] : [])));
  const restored = new Set(refused.map(({ file }) => file as string));
  const faults = [...refused, ...strays.map((path) => cannotCommit(path, "is in a submodule"))];
  for (const loss of lost.filter(({ file }) => !restored.has(file))) {
    const defect = lossDefect(loss, wentBack.has(loss.file));
    faults.push(defect);
    if (loss.lasting && defect.severity === "S2") restored.add(loss.file);
  }
  if (restored.size === 0) return { ...committed, faults: faults.slice(0, MAX_DEFECTS) };
  const names = new Set(Array.from(restored, baseName));
  const origins = changes.filter(({ path, blob }) => !blob && names.has(baseName(path))).map(({ path }) => path);
  const tree = await repository.treeOf(
    await repository.withFiles({ commit, from: base, paths: [...restored, ...origins] }),
  );
  return { ...committed, ...(await commitTree(bench, key, tree)), faults: faults.slice(0, MAX_DEFECTS) };
}

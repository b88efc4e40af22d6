import { createHash, randomUUID } from "node:crypto";
import { readFile, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { MillwrightError, messageOf } from "@/server/core/errors";
import { checkBranch, checkIds } from "./check-names";
import { type BareCopy, isEmpty, isRunBranch } from "./remote";
import type { Repository } from "./repository";

const MAX_TRIES = 20;

const underWay = new Map<string, Promise<void>>();

interface Tip extends BareCopy {
  branch: string;
  commit: string;
}

async function download({ gitDir, remote, branch, commit }: Tip): Promise<void> {
  // The ref tells the next fetch what is here already. Renamed into place, it takes no lock to collide on or leave.
  const ref = join(gitDir, "refs", "heads", createHash("sha256").update(branch).digest("hex"));
  if ((await readFile(ref, "utf8").catch(() => "")).trim() === commit) return;
  for (let tries = 1; ; tries++) {
    try {
      await remote.download(gitDir, commit);
      break;
    } catch (error) {
      // The list of a shallow history's ends is the one file that git locks here.
      if (tries === MAX_TRIES || !/shallow(\.lock| file)/.test(messageOf(error))) throw error;
      await sleep(Math.random() * 100 * tries);
    }
  }
  const draft = join(gitDir, `ref-${randomUUID()}`);
  await writeFile(draft, `${commit}\n`);
  await rename(draft, ref);
}

/** Brings a branch's tip into the bare copy, once however many callers ask. */
export function downloadTip(tip: Tip): Promise<void> {
  const key = `${tip.gitDir} ${tip.commit}`;
  const work = underWay.get(key) ?? download(tip).finally(() => underWay.delete(key));
  underWay.set(key, work);
  return work;
}

export async function fetchBranch({ gitDir, remote }: BareCopy, named?: string): ReturnType<Repository["fetch"]> {
  const branches = await remote.readBranches();
  const branch = named ?? branches.defaultBranch;
  checkBranch(branch);
  const commit = branches.tips.get(branch) ?? null;
  if (commit) await downloadTip({ gitDir, remote, branch, commit });
  else if (!isEmpty(branches)) {
    const fix = `Restore it, or use its default branch, ${branches.defaultBranch}.`;
    throw new MillwrightError("not-found", `${remote.origin} has no branch named ${branch}. ${fix}`);
  }
  return { branch, commit };
}

export async function followBranch(
  { gitDir, remote }: BareCopy,
  known: string,
  since: number,
): ReturnType<Repository["follow"]> {
  const branches = await remote.readBranches();
  const { tips, declared, defaultBranch } = branches;
  const names = tips.has(known) || isEmpty(branches) ? [] : [await remote.findRenamed?.(known, since), declared];
  const branch = names.find((name) => name && tips.has(name) && !isRunBranch(name)) ?? known;
  const commit = tips.get(branch) ?? null;
  if (commit) await downloadTip({ gitDir, remote, branch, commit });
  return { branch, commit, successor: commit || isEmpty(branches) ? null : defaultBranch };
}

export function fetchCommit({ gitDir, remote }: BareCopy, commit: string): Promise<void> {
  checkIds(commit);
  return remote.download(gitDir, commit);
}

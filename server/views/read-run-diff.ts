import { LRUCache } from "lru-cache";
import { MillwrightError } from "@/server/core/errors";
import { lineInPatch } from "@/server/core/run/findings/anchors";
import { issuesInOrder } from "@/server/core/run/lookup";
import type { Run } from "@/server/core/run/state";
import { untilClosed } from "@/server/platform/db/close-database";
import { awaitJob } from "@/server/platform/queue/await-job";
import { knownSecrets } from "@/server/platform/secrets/known-secrets";
import { readRun } from "@/server/runs/read-run";
import { type FileDiff, splitDiff } from "./split-diff";

/** In characters. A file over MAX_FILE, or beyond MAX_PAGE, is sent only on request; one over MAX_ASKED never is. */
const MAX_FILE = 60_000;
const MAX_PAGE = 400_000;
const MAX_ASKED = 1_000_000;

interface Range {
  runId: string;
  from: string;
  to: string;
}

interface RunDiff {
  files: FileDiff[];
  /** It was too long to read to its end. */
  cut: boolean;
}

function commitsOf(run: Run): (string | null | undefined)[] {
  return [
    run.integration?.base,
    run.integration?.head,
    ...issuesInOrder(run).flatMap(({ attempts, kept }) => [
      kept?.commit,
      ...attempts.flatMap(({ submission, prepared, checkpoint }) => [
        submission?.base,
        submission?.commit,
        prepared?.base,
        checkpoint,
      ]),
    ]),
  ];
}

async function readWhole({ runId, from, to }: Range): Promise<RunDiff> {
  const cache = untilClosed(
    "diffs",
    () =>
      new LRUCache<string, { diff: RunDiff; secrets: string[] }>({
        maxSize: 32_000_000,
        sizeCalculation: ({ diff }) => diff.files.reduce((sum, { patch }) => sum + 200 + (patch?.length ?? 0), 1),
      }),
  );
  const key = `${runId} ${from} ${to}`;
  const known = cache.get(key);
  const secrets = await knownSecrets();
  // One that was read before a secret became known may show it.
  if (known?.secrets === secrets) return known.diff;
  const run = await readRun(runId);
  const commits = commitsOf(run);
  if (!commits.includes(from) || !commits.includes(to)) {
    throw new MillwrightError("not-found", "These commits are not, or no longer, this run's. Reload the page.");
  }
  const { text, cut } = await awaitJob("read-diff", { projectId: run.projectId, from, to });
  const diff = { files: splitDiff(text), cut };
  cache.set(key, { diff, secrets });
  return diff;
}

export async function readRunDiff(range: Range): Promise<RunDiff> {
  const { files, cut } = await readWhole(range);
  let left = MAX_PAGE;
  const within = (file: FileDiff): FileDiff => {
    const length = file.patch?.length ?? 0;
    if (length > Math.min(MAX_FILE, left)) return { ...file, patch: null };
    left -= length;
    return file;
  };
  return { files: files.map(within), cut };
}

export async function readFilePatch({ path, ...range }: Range & { path: string }): Promise<string> {
  const patch = (await readWhole(range)).files.find((file) => file.path === path)?.patch;
  if (typeof patch !== "string") throw new MillwrightError("not-found", `This diff does not change ${path}.`);
  if (patch.length > MAX_ASKED)
    throw new MillwrightError("invalid", "This file's diff is over 1 MB. Read it with git.");
  return patch;
}

/** For each finding on a line, where its code stands in a diff, as later changes may have moved it. */
export async function readFindingLines(range: Range): Promise<Record<string, number | null>> {
  const lines: Record<string, number | null> = {};
  for (const finding of Object.values((await readRun(range.runId)).findings)) {
    if (!finding.file || !finding.line || !finding.anchor) continue;
    // A file that the diff does not show has no lines to stand on.
    const patch = await readFilePatch({ ...range, path: finding.file }).catch(() => "");
    lines[finding.id] = lineInPatch(finding, patch);
  }
  return lines;
}

import { checkClaims } from "@/server/core/claims/claims";
import { manifestFormat } from "@/server/core/ecosystems/manifests";
import { changesOnlyDependencies } from "@/server/core/ecosystems/structure/declared-dependencies";
import { freePathMatcher } from "@/server/core/run/amendments/place-work";
import type { Defect } from "@/server/core/run/findings/defect";
import { claimsOf, findingsToMend, issueAt, preparedAttempt } from "@/server/core/run/lookup";
import { redactorOf } from "@/server/platform/log/redact";
import { scanChange } from "@/workers/gates/scan-change";
import type { Repository } from "@/workers/git/repository";
import type { JobContext } from "@/workers/jobs/context/job-context";
import { findUndone } from "./find-undone";

function noChange(summary: string): Defect {
  const detail = "Make the change, or call give_up and say why none is needed.";
  return { severity: "S2", rule: "no-change", summary, detail };
}

/** Any coder may change which packages a manifest takes from its registry, unless the manifest is protected. */
async function manifestsChangedInDependencies(
  repository: Repository,
  { base, commit, files }: { base: string; commit: string; files: string[] },
): Promise<string[]> {
  const paths = files.filter(manifestFormat);
  const [before, after] = await Promise.all([repository.readTexts(base, paths), repository.readTexts(commit, paths)]);
  return paths.filter((path) => changesOnlyDependencies(path, before.get(path), after.get(path)));
}

/** The checks that need no sandbox and no model. Dependents start as soon as these pass. */
export async function checkContract(
  context: JobContext,
  key: string,
  commit: string,
): Promise<{ files: string[]; defects: Defect[] }> {
  const { repository, settings } = context;
  const run = context.job.latest();
  const issue = issueAt(run, key);
  const { attemptBase, base, start, conflicts } = preparedAttempt(issue);
  const changes = await repository.changes(base, commit);
  const files = changes.map(({ path }) => path);
  // A conflict with the default branch may be settled by taking its side, such as a deletion, as it stands.
  if (changes.length === 0 && !(issue.upstream && conflicts.length > 0))
    return { files, defects: [noChange("The work was submitted, but no file has changed.")] };

  // Submitting the same code again must not be a way to draw a kinder reviewer, unless a person has stepped in since.
  const before = issue.attempts.slice(issue.limitsFrom).at(-2)?.submission;
  const wasConfirmed = findingsToMend(run, issue, "sent-back").some(({ votes }) => votes.length > 0);
  const isSame = async (a: string, b: string): Promise<boolean> =>
    (await repository.treeOf(a)) === (await repository.treeOf(b));
  if (
    wasConfirmed &&
    before &&
    start !== base &&
    (await isSame(before.base, base)) &&
    (await isSame(before.commit, commit))
  )
    return { files, defects: [noChange("Nothing has changed since the finding was confirmed.")] };

  // A merge's base holds the conflict markers, so what the merge leaves in those files is read against our side.
  const scanned = issue.upstream
    ? {
        base: attemptBase.onto,
        changes: (await repository.changes(attemptBase.onto, commit)).filter(
          ({ path }) => issue.contract.claims.includes(path) || files.includes(path),
        ),
      }
    : { base, changes };
  const { upstream } = issue;
  const isFreed = freePathMatcher(run, issue);
  const dependencyChanges = await manifestsChangedInDependencies(repository, { base, commit, files });
  const isFree = (path: string): boolean => isFreed(path) || dependencyChanges.includes(path);
  const { secrets } = context.workspaceOptions(commit);
  const { secrets: hidden } = await redactorOf(context.job.stream);
  const defects = [
    ...checkClaims({ changes, claims: claimsOf(issue), protectedPaths: settings.protected, isFree }),
    ...(await scanChange({ repository, settings, commit, secrets, hidden, upstream, ...scanned })),
    ...(await findUndone(context, issue, commit)),
  ];
  return { files, defects };
}

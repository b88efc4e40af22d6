import { checkClaims } from "@/server/core/claims/claims";
import type { Defect } from "@/server/core/run/findings/defect";
import { claimsOf, findingsOf, issueAt, lastAttempt, must } from "@/server/core/run/lookup";
import { redactorOf } from "@/server/platform/log/redact";
import { scanChange } from "@/workers/gates/scan-change";
import type { JobContext } from "@/workers/jobs/context/job-context";
import { findUndone } from "./find-undone";

/** The checks that need no sandbox and no model. Dependents start as soon as these pass. */
export async function checkContract(
  context: JobContext,
  key: string,
  commit: string,
): Promise<{ files: string[]; defects: Defect[] }> {
  const { repository, settings } = context;
  const run = context.job.latest();
  const issue = issueAt(run, key);
  const { prepared, attemptBase } = lastAttempt(issue);
  const { base, start, conflicts } = must(prepared, "base");
  const changes = await repository.changes(base, commit);
  const files = changes.map(({ path }) => path);
  const refuse = (rule: string, summary: string): { files: string[]; defects: Defect[] } => ({
    files,
    defects: [
      { severity: "S2", rule, summary, detail: "Make the change, or call give_up and say why none is needed." },
    ],
  });
  // A conflict with the default branch may be settled by taking its side, such as a deletion, as it stands.
  if (changes.length === 0 && !(issue.upstream && conflicts.length > 0))
    return refuse("no-change", "The work was submitted, but no file has changed.");

  // Submitting the same code again must not be a way to draw a kinder reviewer, unless a person has stepped in since.
  const before = issue.attempts.slice(issue.limitsFrom).at(-2);
  const wasConfirmed = findingsOf(run, issue).some(
    (finding) => finding.issue === key && finding.status === "sent-back" && finding.votes.length > 0,
  );
  if (
    wasConfirmed &&
    before?.submission &&
    (await repository.treeOf(before.submission.base)) === (await repository.treeOf(base))
  ) {
    const unchanged = (await repository.treeOf(commit)) === (await repository.treeOf(before.submission.commit));
    if (unchanged && start !== base) return refuse("no-change", "Nothing has changed since the finding was confirmed.");
  }

  // A merge's base holds the conflict markers, so what the merge leaves in those files is read against our side.
  const scanned = issue.upstream
    ? {
        base: attemptBase.onto,
        changes: (await repository.changes(attemptBase.onto, commit)).filter(
          ({ path }) => issue.contract.claims.includes(path) || files.includes(path),
        ),
      }
    : { base, changes };
  const claims = claimsOf(issue);
  const { secrets } = context.workspaceOptions(commit);
  const { secrets: hidden } = await redactorOf(context.job.stream);
  const found = await scanChange({
    repository,
    settings,
    commit,
    secrets,
    hidden,
    upstream: issue.upstream,
    ...scanned,
  });
  return {
    files,
    defects: [
      ...checkClaims({ changes, claims, protectedPaths: settings.protected }),
      ...found,
      ...(await findUndone(context, key, commit)),
    ],
  };
}

import { isLockfile } from "@/server/core/ecosystems/manifests";
import { issuesInOrder, mergedAttempts } from "@/server/core/run/lookup";
import type { Run } from "@/server/core/run/state";
import { listFirst, plural } from "@/server/core/text/format";
import type { Evidence, FileEvidence } from "./evidence";
import type { HeadFacts } from "./head-facts";
import type { KeptReview } from "./issue-evidence";

/** For each file that has merged, the issues that changed it, and whether each of their reviewers was shown that. */
function historyOfFiles(run: Run): Map<string, { issues: Set<string>; wasShown: boolean }> {
  const history: ReturnType<typeof historyOfFiles> = new Map();
  for (const issue of issuesInOrder(run)) {
    for (const { submission, review } of mergedAttempts(issue)) {
      const unseen = new Set(review?.unseen);
      for (const path of submission?.files ?? []) {
        const { issues = new Set<string>(), wasShown = true } = history.get(path) ?? {};
        history.set(path, { issues: issues.add(issue.contract.key), wasShown: wasShown && !unseen.has(path) });
      }
    }
  }
  return history;
}

export function filesOf(run: Run, head: HeadFacts, reviews: KeptReview[]): FileEvidence[] {
  const files = run.integration?.branch?.files ?? [];
  const paths = files.map(({ path }) => path);
  const history = historyOfFiles(run);
  const wholes = reviews.flatMap(({ whole, files: then }) =>
    whole ? { ...whole, changed: new Set(head.changedSince(then, paths)) } : [],
  );
  return files.map(({ path, status, added, removed }) => {
    const { issues = [], wasShown = false } = history.get(path) ?? {};
    const current = wholes.filter(({ changed }) => !changed.has(path));
    // The package manager writes a lockfile again where two changes to it meet.
    const isRelocked =
      isLockfile(path) && reviews.every((review) => head.changedSince(review.files, [path]).length > 0);
    const isSeen = (wasShown && !isRelocked) || current.some(({ unseen }) => !unseen.includes(path));
    const note = current.flatMap(({ notes }) => notes).findLast((each) => each.path === path)?.text || null;
    return { path, status, added, removed, issues: [...issues], note, isSeen };
  });
}

/** A reviewer's account holds only for the very files that it read. Without one, the plain facts stand in. */
export function summaryOf(run: Run, head: HeadFacts, reviews: KeptReview[]): Evidence["summary"] {
  const { branch, train } = run.integration ?? {};
  if (!train) return null;
  const files = branch?.files ?? [];
  const holds = ({ files: then = [] }: KeptReview): boolean =>
    head.changedSince(
      then,
      [...then, ...files].map(({ path }) => path),
    ).length === 0;
  const text = reviews.findLast((review) => review.whole?.summary && holds(review))?.whole?.summary;
  if (text) return { text, byReviewer: true };
  const planned = issuesInOrder(run).filter(
    (issue) => mergedAttempts(issue).length > 0 && !issue.isUnplanned && !issue.settledUpstream,
  );
  const requests = run.amendments.filter(({ kind, carriedOut }) => kind === "request" && carriedOut);
  const sentences = [
    `For the brief "${run.title}", this branch has ${plural(planned.length, "planned issue")}: ${listFirst(
      planned.map(({ contract }) => contract.key),
      10,
    )}.`,
    requests.length > 0 && `It also has ${plural(requests.length, "requested change")}, listed under Amendments.`,
    branch && `It changes ${plural(files.length, "file")}.`,
  ];
  return { text: sentences.filter(Boolean).join(" "), byReviewer: false };
}

import { claimMatcher, isGlob, normaliseClaim, protectedMatcher } from "@/server/core/claims/claims";
import { manifestFormat } from "@/server/core/ecosystems/manifests";
import { event, type RunEvent } from "../events";
import { claimsOf, isFinished, issueAt, issuesInOrder, must } from "../lookup";
import { claimProblem } from "../plan/check-plan";
import type { Run } from "../state";

const MAX_GRANTS = 50;

/** A coder gets one more file when it is not protected, and is a manifest or claimed by no unfinished issue. */
export function grantFile(
  run: Run,
  request: { issue: string; path: string; reason: string },
): { granted: boolean; reason: string; events: RunEvent[] } {
  const path = normaliseClaim(request.path.replace(/^\/workspace\//, ""));
  const issue = issueAt(run, request.issue);
  const refuse = (reason: string): ReturnType<typeof grantFile> => ({ granted: false, reason, events: [] });
  if (claimProblem(path) || isGlob(path) || path === ".")
    return refuse("Name one file, by its path in the repository.");
  if (protectedMatcher(must(run.signed, "signed plan").settings.protected)(path))
    return refuse(`${path} is protected; only a signed plan can allow it.`);
  if (claimsOf(issue).map(normaliseClaim).includes(path))
    return { granted: true, reason: `Your claims already name ${path}.`, events: [] };
  if (issue.granted.length >= MAX_GRANTS) return refuse(`An issue is granted at most ${MAX_GRANTS} files.`);
  const owner = issuesInOrder(run).find(
    (other) =>
      other !== issue &&
      !isFinished(other) &&
      (claimMatcher(claimsOf(other))(path) || claimsOf(other).some((claim) => claim.startsWith(`${path}/`))),
  );
  // A file that a glob covers is granted too, since only one that is named is committed where it is ignored.
  if (owner && !manifestFormat(path) && !claimMatcher(claimsOf(issue))(path))
    return refuse(`${path} is claimed by the unfinished issue ${owner.contract.key}.`);
  return { granted: true, reason: `You may change ${path}.`, events: [event("issue.granted", { ...request, path })] };
}

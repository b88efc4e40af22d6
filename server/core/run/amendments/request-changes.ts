import { placeOf } from "@/server/core/evidence/wording";
import type { Actor } from "@/server/core/team/actor";
import { event, type RunEvent } from "../events";
import { requireRoomToAmend, returnToCoder } from "../issues/acts";
import { hasMergedWork, issuesInOrder } from "../lookup";
import { refuse, refuseWhileMerging } from "../refuse";
import type { Run } from "../state";
import { isUnconfined, ownerOfFiles, unplannedIssue } from "./place-work";

interface ChangeRequest {
  text: string;
  file?: string | null;
  line?: number | null;
  issue?: string | null;
}

function wordsOf({ text, file, line }: ChangeRequest): string {
  return file ? `${placeOf({ file, line })}: ${text}` : text;
}

/**
 * Each comment becomes an amendment. One that names an issue goes there. The others go to one coder together: that of
 * the issue whose files they are all on, or else that of a new issue.
 */
export function requestChanges(
  run: Run,
  { commit, comments, by }: { commit: string; comments: ChangeRequest[]; by: Actor },
): RunEvent[] {
  if (commit !== run.integration?.head) refuse("The branch has moved since you looked. Read it again.");
  if (!issuesInOrder(run).some(hasMergedWork)) refuse("Nothing has merged yet.");
  refuseWhileMerging(run);
  requireRoomToAmend(run);
  const loose = comments.filter(({ issue }) => !issue);
  const files = loose.map(({ file }) => file);
  const owning = ownerOfFiles(run, files);
  // Requests are carried out one after another, since a later one may be about what an earlier one does.
  const isBusy = issuesInOrder(run).some((issue) => issue.contract.key !== owning && isUnconfined(run, issue));
  const owner = isBusy ? undefined : owning;
  const issueFor = ({ issue }: ChangeRequest): string | undefined => issue || owner;
  return [...new Set(comments.map(issueFor))].flatMap((issue) => {
    const said = comments.filter((each) => issueFor(each) === issue);
    const amendments = said.map((each) => ({ kind: "request" as const, text: wordsOf(each) }));
    const words = said.map(wordsOf).join("\n");
    const text = `${by.name} says: ${words}`;
    if (issue) return returnToCoder(run, { issue, text, amendments, by });
    const objective = `Make these changes to the run's branch, which ${by.name} has asked for.\n\n${words}`;
    const title = said[0]?.text ?? "";
    const { key, added } = unplannedIssue(run, { title, objective, criteria: [], files });
    return [added, event("issue.sent-back", { issue: key, text, amendments, by })];
  });
}

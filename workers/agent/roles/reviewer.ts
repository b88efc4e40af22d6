import type { Turn } from "@/server/core/agents/turn";
import { type CodeReview, codeReviewSchema, type Review, reviewSchema } from "@/server/core/run/findings/defect";
import type { Finding } from "@/server/core/run/findings/state";
import { WORKING_TOOLS } from "@/server/core/run/plan/contract";
import { supersedingProblems } from "@/server/core/run/reviews/criteria";
import { isPageFile, namesScreenshots, screenshotProblems, screenshotsIn } from "@/server/core/run/reviews/looks";
import type { Criterion } from "@/server/core/run/reviews/state";
import type { AgentTask, EndingTool } from "../task";
import { gateResultsTool, type ReviewTools, reviewerBrowserTool } from "./reviewer-tools";
import { bullets, type Diff, diffSection, paragraphs, type Subject, section, subjectSections } from "./sections";

/** The reviewer is held out: there is no place here for anything that the coder or the planner said. */
export interface ReviewerInput extends ReviewTools {
  subject: Subject;
  diff: Diff;
  /** All that it must judge, the contract's own criteria first. */
  criteria: Criterion[];
  /**
   * Set where it also speaks for the whole branch. `files` are those that the branch had changed before this change.
   * `diff` is theirs against the target branch, unless that is long.
   */
  whole?: { files: string[]; diff?: Diff };
  earlierFindings: (Pick<Finding, "id" | "severity" | "summary" | "file" | "status"> & { isChanged?: boolean })[];
  /** The reviewer's own conversation, as it is recorded. */
  readTurns: () => Promise<Turn[]>;
}

const MAX_LISTED_FILES = 200;

export const submitReview: EndingTool<Review> = {
  name: "submit_review",
  description: "Submit your review. An empty list of findings approves.",
  schema: reviewSchema,
};

/** The criteria that follow the contract's, numbered on from them. */
function furtherCriteria({ subject, criteria }: ReviewerInput): string {
  const shown = "contract" in subject ? subject.contract.criteria.length : 0;
  const lines = criteria.map(({ issue, request, text }, index) => {
    const origin = request ? `the request ${request}` : `from the issue ${issue}, whose files have changed since`;
    return `${index + 1}. (${origin}) ${text}`;
  });
  return section("further-criteria", lines.slice(shown).join("\n"));
}

function restOfBranch({ files, diff }: NonNullable<ReviewerInput["whole"]>): string {
  if (files.length === 0) return "";
  const more = files.length > MAX_LISTED_FILES ? [`and ${files.length - MAX_LISTED_FILES} more`] : [];
  return paragraphs(
    diff
      ? "The branch had changed these files before. This is how they now differ from the target branch."
      : "The branch had changed these files before. `git diff target -- PATH` shows how they now differ from the target branch.",
    diff
      ? diffSection(diff, "branch-diff")
      : section("branch-files", bullets([...files.slice(0, MAX_LISTED_FILES), ...more])),
    "This is the change under review.",
  );
}

function request(input: ReviewerInput): string {
  const { subject, diff, whole, criteria, earlierFindings } = input;
  // A superseded finding is about code that is gone, or is said again in a later one.
  const listed = earlierFindings.filter(({ status }) => status !== "superseded");
  const earlier = listed.map(({ id, severity, summary, file, status, isChanged }) => {
    const facts = [severity, status, file, isChanged && "its code has changed"].filter(Boolean);
    return `${id} (${facts.join(", ")}): ${summary}`;
  });
  const further = furtherCriteria(input);
  return paragraphs(
    whole && restOfBranch(whole),
    diffSection(diff),
    further,
    section("earlier-findings", bullets(earlier)),
    "contract" in subject
      ? `Review this change against the contract${further && " and the further criteria"}, and call submit_review.`
      : "This is the review of the whole. Review the combined change against the brief, and call submit_review.",
    further &&
      `In \`criteria\`, judge numbers 1 to ${criteria.length}${"contract" in subject ? "" : " of the further criteria"}.`,
    criteria.length > 0 &&
      input.files.some(isPageFile) &&
      "This changes what a page is made of, so set `visual` on every criterion. Look at each that is about what people see, with browser or gate_results, and name its `screenshots`. People are told of one that was judged without looking.",
    whole &&
      "Also give `summary`, two to four sentences on what the whole branch now changes and why, and `files`, a line on each file of the whole branch. They open the pull request, so describe the code as it is, not its history.",
  );
}

export function reviewerTask(input: ReviewerInput): AgentTask<CodeReview> {
  const check = async (review: CodeReview): Promise<string[]> => [
    ...supersedingProblems(input.subject, input.criteria, review.criteria),
    ...(namesScreenshots(review)
      ? screenshotProblems(review, screenshotsIn(await input.readTurns(), input.commit))
      : []),
  ];
  return {
    role: "reviewer",
    material: subjectSections(input.subject),
    request: request(input),
    workingTools: WORKING_TOOLS,
    toolsWithShell: [reviewerBrowserTool(input)],
    extraTools: [gateResultsTool(input)],
    usesSkills: true,
    endings: [{ ...submitReview, schema: codeReviewSchema, check }],
  };
}

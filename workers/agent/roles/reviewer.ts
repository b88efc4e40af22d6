import { z } from "zod";
import { type CodeReview, codeReviewSchema, type Review, reviewSchema } from "@/server/core/run/findings/defect";
import type { Finding } from "@/server/core/run/findings/state";
import { supersedingProblems } from "@/server/core/run/reviews/criteria";
import type { Criterion } from "@/server/core/run/reviews/state";
import type { AgentTask, EndingTool } from "../task";
import { keepBothEnds } from "../tools/cut-output";
import { defineTool, type Tool } from "../tools/tool";
import {
  bullets,
  type Diff,
  diffSection,
  paragraphs,
  READ_ONLY_TOOLS,
  type Subject,
  section,
  subjectSections,
} from "./sections";

/** The reviewer is held out: there is no place here for anything that the coder or the planner said. */
export interface ReviewerInput {
  subject: Subject;
  diff: Diff;
  /** All that it must judge, the contract's own criteria first. */
  criteria: Criterion[];
  /** Set where it also speaks for the whole branch. That has no diff of its own where it is the change itself. */
  whole?: { diff?: Diff };
  earlierFindings: (Pick<Finding, "id" | "severity" | "summary" | "file" | "status"> & { isChanged?: boolean })[];
  /** Resolves when the gates, which run beside the reviewer, have finished. */
  gateResults: () => Promise<{ text: string; screenshots: { name: string; png: Buffer }[] }>;
}

export const submitReview: EndingTool<Review> = {
  name: "submit_review",
  description: "Submit your review. An empty list of findings approves.",
  schema: reviewSchema,
};

const MAX_SCREENSHOTS = 8;
const MAX_SCREENSHOT_BYTES = 2_500_000;
const MAX_SCREENSHOT_PIXELS = 8_000;

/** A provider refuses the whole request over one oversized image. A PNG has its width and height at these offsets. */
function isSendable({ png }: { png: Buffer }): boolean {
  if (png.length < 24 || png.length > MAX_SCREENSHOT_BYTES) return false;
  return Math.max(png.readUInt32BE(16), png.readUInt32BE(20)) <= MAX_SCREENSHOT_PIXELS;
}

function gateResultsTool(gateResults: ReviewerInput["gateResults"]): Tool {
  return defineTool({
    name: "gate_results",
    description: "Wait for the factory's own run of the gates on this commit, and get their output and screenshots.",
    schema: z.object({}),
    async run() {
      const { text, screenshots } = await gateResults();
      const shown = screenshots.filter(isSendable).slice(0, MAX_SCREENSHOTS);
      const left = screenshots.length - shown.length;
      const note = left > 0 && `[${left} screenshots are left out.]`;
      const images = shown.map(({ name, png }) => ({ name, base64: png.toString("base64") }));
      return { output: paragraphs(keepBothEnds(text) || "No gate ran.", note), images };
    },
  });
}

/** The criteria that follow the contract's, numbered on from them. */
function furtherCriteria({ subject, criteria }: ReviewerInput): string {
  const shown = "contract" in subject ? subject.contract.criteria.length : 0;
  const lines = criteria.map(({ issue, request, text }, index) => {
    const origin = request ? `the request ${request}` : `from the issue ${issue}, whose files have changed since`;
    return `${index + 1}. (${origin}) ${text}`;
  });
  return section("further-criteria", lines.slice(shown).join("\n"));
}

function request(input: ReviewerInput): string {
  const { subject, diff, whole, criteria, earlierFindings } = input;
  const earlier = earlierFindings.map(({ id, severity, summary, file, status, isChanged }) => {
    const facts = [severity, status, file, isChanged && "its code has changed"].filter(Boolean);
    return `${id} (${facts.join(", ")}): ${summary}`;
  });
  const further = furtherCriteria(input);
  return paragraphs(
    whole?.diff && "This is all that the branch changes in the target branch, with the change under review in it.",
    whole?.diff && diffSection(whole.diff, "branch-diff"),
    whole?.diff && "This is the change under review.",
    diffSection(diff),
    further,
    section("earlier-findings", bullets(earlier)),
    "contract" in subject
      ? `Review this change against the contract${further && " and the further criteria"}, and call submit_review.`
      : "This is the review of the whole. Review the combined change against the brief, and call submit_review.",
    further &&
      `In \`criteria\`, judge numbers 1 to ${criteria.length}${"contract" in subject ? "" : " of the further criteria"}.`,
    whole &&
      "Also give `summary`, two to four sentences on what the whole branch now changes and why, and `files`, a line on each file of the whole branch. They open the pull request, so describe the code as it is, not its history.",
  );
}

export function reviewerTask(input: ReviewerInput): AgentTask<CodeReview> {
  const check = ({ criteria }: Review): string[] => supersedingProblems(input.subject, input.criteria, criteria);
  return {
    role: "reviewer",
    material: subjectSections(input.subject),
    request: request(input),
    workingTools: [...READ_ONLY_TOOLS, "bash"],
    extraTools: [gateResultsTool(input.gateResults)],
    usesSkills: true,
    endings: [{ ...submitReview, schema: codeReviewSchema, check }],
  };
}

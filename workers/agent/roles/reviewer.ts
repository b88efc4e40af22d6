import { z } from "zod";
import { type Review, reviewSchema } from "@/server/core/run/findings/defect";
import type { Finding } from "@/server/core/run/findings/state";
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
interface ReviewerInput {
  subject: Subject;
  diff: Diff;
  earlierFindings: Pick<Finding, "id" | "severity" | "summary" | "file" | "status">[];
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

function request({ subject, diff, earlierFindings }: ReviewerInput): string {
  const earlier = earlierFindings.map(
    ({ id, severity, summary, file, status }) => `${id} (${severity}, ${status}${file ? `, ${file}` : ""}): ${summary}`,
  );
  return paragraphs(
    diffSection(diff),
    section("earlier-findings", bullets(earlier)),
    "contract" in subject
      ? "Review this change against the contract, and call submit_review."
      : "This is the review of the whole. Review the combined change against the brief, and call submit_review.",
  );
}

export function reviewerTask(input: ReviewerInput): AgentTask<Review> {
  return {
    role: "reviewer",
    material: subjectSections(input.subject),
    request: request(input),
    workingTools: [...READ_ONLY_TOOLS, "bash"],
    extraTools: [gateResultsTool(input.gateResults)],
    usesSkills: true,
    endings: [submitReview],
  };
}

import { type Review, reviewSchema } from "@/server/core/run/findings/defect";
import { type PlanDraft, WORKING_TOOLS } from "@/server/core/run/plan/contract";
import type { AgentTask } from "../task";
import { submitReview } from "./reviewer";
import {
  amendmentSections,
  briefSection,
  bullets,
  type Commission,
  paragraphs,
  planSection,
  section,
} from "./sections";

interface PlanReviewerInput extends Commission {
  plan: PlanDraft;
  warnings: string[];
}

/** A plan has no criteria to judge. */
const planReviewSchema = reviewSchema.pick({ findings: true }).transform((review) => ({ ...review, criteria: [] }));

export function planReviewerTask(input: PlanReviewerInput): AgentTask<Review> {
  const request = paragraphs(
    planSection(input.plan),
    section("warnings", bullets(input.warnings)),
    "Review this plan against the brief and its amendments, and call submit_review.",
  );
  return {
    role: "plan-reviewer",
    material: [briefSection(input.brief), ...amendmentSections(input.amendments)],
    request,
    workingTools: WORKING_TOOLS,
    endings: [{ ...submitReview, schema: planReviewSchema }],
  };
}

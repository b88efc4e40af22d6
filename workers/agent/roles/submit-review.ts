import { type Review, reviewSchema } from "@/server/core/run/findings/defect";
import type { EndingTool } from "../task";

export const submitReview: EndingTool<Review> = {
  name: "submit_review",
  description: "Submit your review. An empty list of findings approves.",
  schema: reviewSchema,
};

import { z } from "zod";
import { type Contract, WORKING_TOOLS } from "@/server/core/run/plan/contract";
import type { AgentTask } from "../task";
import { proseSchema } from "../tools/tool";
import { contractSection, type Documents, documents, paragraphs, section } from "./sections";

interface AdviserInput {
  role: "researcher" | "designer";
  question: string;
  contract: Contract;
  dependents: Contract[];
  articles: Documents;
  notes: Documents;
}

const notesSchema = z.object({
  notes: proseSchema.describe("Your answer, in Markdown, for coders who have seen none of this"),
});

/** A researcher or a designer, ahead of an issue's coder. */
export function adviserTask(input: AdviserInput): AgentTask<{ notes: string }> {
  return {
    role: input.role,
    material: [
      ...documents("article", input.articles),
      ...documents("notes", input.notes),
      ...[input.contract, ...input.dependents].map(contractSection),
    ],
    request: paragraphs(
      section("question", input.question),
      "Answer the question for the coders of these contracts, and call submit_notes.",
    ),
    workingTools: WORKING_TOOLS,
    usesSkills: true,
    endings: [{ name: "submit_notes", description: "Hand your notes to the coders.", schema: notesSchema }],
  };
}

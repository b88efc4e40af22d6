import { type PlanDraft, planDraftSchema, plannersDraftSchema, WORKING_TOOLS } from "@/server/core/run/plan/contract";
import { planChangeProblems, planChangeSchema, withPlanChange } from "@/server/core/run/plan/planner-draft";
import type { AgentTask, EndingTool } from "../task";
import { importsTool } from "../tools/imports-tool";
import { filesSection, importsSection } from "./repository-map";
import {
  amendmentSections,
  briefSection,
  bullets,
  type Commission,
  feedbackSections,
  paragraphs,
  planSection,
  section,
} from "./sections";

interface PlannerInput extends Commission {
  needsGates: boolean;
  files: string[];
  /** The programs that sandboxes have, such as `node 22.12.0`. */
  toolchains: string[];
  /** What a contract's `agent` and `articles` may name, a line each. */
  specialists?: string[];
  articles?: string[];
  imports: Record<string, string[]>;
  /** What a revision must address. */
  feedback: string[];
  /** The plan as it now stands, if there is one. */
  current: PlanDraft | null;
  /** Its problems go back to the model as invalid arguments. */
  check: (draft: PlanDraft) => string[] | Promise<string[]>;
}

function request({ feedback, current, needsGates }: PlannerInput): string {
  return paragraphs(
    current && "This is the plan as it now stands. Start from it, and keep the changes that people made.",
    current && planSection(current),
    feedbackSections(feedback),
    needsGates
      ? "The repository has no gates, so the plan must supply `gates`, and `setup` if there is anything to install."
      : "The project's set-up and gates stay as they are. Add a gate only if the brief or a person calls for one.",
    current
      ? "Revise the plan. Call change_plan with only what changes, or submit_plan if most of it does."
      : "Plan the brief, and call submit_plan.",
  );
}

/** It ends the work with the whole plan, as `submit_plan` does. */
function changePlan(current: PlanDraft, check: PlannerInput["check"]): EndingTool<PlanDraft> {
  const schema = planChangeSchema
    .superRefine((change, context) => {
      for (const message of planChangeProblems(current, change)) context.addIssue({ code: "custom", message });
    })
    .transform((change) => withPlanChange(current, change))
    .refine((draft) => planDraftSchema.shape.issues.safeParse(draft.issues).success, "A plan has 1 to 500 issues.");
  const description = "Submit the current plan with some issues added, changed or removed. The rest stays as it is.";
  return { name: "change_plan", description, schema, check };
}

export function plannerTask(input: PlannerInput): AgentTask<PlanDraft> {
  return {
    role: "planner",
    material: [
      section(
        "toolchains",
        `Sandboxes have these before set-up, and no other toolchain: ${input.toolchains.join(", ") || "none"}.`,
      ),
      section("specialists", bullets(input.specialists)),
      section("articles", bullets(input.articles)),
      filesSection(input.files),
      importsSection(input.imports),
      briefSection(input.brief),
      ...amendmentSections(input.amendments),
    ],
    request: request(input),
    workingTools: WORKING_TOOLS,
    extraTools: [importsTool(input)],
    usesSkills: true,
    endings: [
      { name: "submit_plan", description: "Submit the whole plan.", schema: plannersDraftSchema, check: input.check },
      ...(input.current ? [changePlan(input.current, input.check)] : []),
    ],
  };
}

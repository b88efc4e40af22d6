import { type PlanDraft, planDraftSchema } from "@/server/core/run/plan/contract";
import type { RepoSettings } from "@/server/core/settings/repo-settings";
import type { AgentTask } from "../task";
import { filesSection, importsSection, importsTool } from "./repository-map";
import {
  amendmentSections,
  briefSection,
  bullets,
  type Commission,
  feedbackSections,
  paragraphs,
  READ_ONLY_TOOLS,
  section,
  settingsSection,
} from "./sections";

interface PlannerInput extends Commission {
  settings: RepoSettings;
  needsGates: boolean;
  files: string[];
  /** What a contract's `agent` and `articles` may name, a line each. */
  specialists?: string[];
  articles?: string[];
  imports: Record<string, string[]>;
  /** What a revision must address. */
  feedback: string[];
  /** The plan as it now stands, if people edited it. */
  current: PlanDraft | null;
  /** Its problems go back to the model as invalid arguments. */
  check: (draft: PlanDraft) => string[] | Promise<string[]>;
}

function request({ feedback, current, needsGates }: PlannerInput): string {
  return paragraphs(
    current && "This is the plan as it now stands. Start from it, and keep the changes that people made.",
    current && section("plan", JSON.stringify(current)),
    feedbackSections(feedback),
    needsGates
      ? "The repository has no gates, so the plan must supply `gates`, and `setup` if there is anything to install."
      : "The repository has its own set-up and gates, so leave `setup` and `gates` out.",
    feedback.length > 0
      ? "Revise the plan to address the feedback, and call submit_plan with the whole plan."
      : "Plan the brief, and call submit_plan.",
  );
}

export function plannerTask(input: PlannerInput): AgentTask<PlanDraft> {
  return {
    role: "planner",
    material: [
      settingsSection(input.settings),
      section("specialists", bullets(input.specialists)),
      section("articles", bullets(input.articles)),
      filesSection(input.files),
      importsSection(input.imports),
      briefSection(input.brief),
      ...amendmentSections(input.amendments),
    ],
    request: request(input),
    workingTools: READ_ONLY_TOOLS,
    extraTools: [importsTool(input.imports)],
    usesSkills: true,
    endings: [
      { name: "submit_plan", description: "Submit the whole plan.", schema: planDraftSchema, check: input.check },
    ],
  };
}

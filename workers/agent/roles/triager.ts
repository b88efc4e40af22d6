import { type Triage, triageSchema } from "@/server/core/run/plan/brief";
import type { Run } from "@/server/core/run/state";
import type { AgentTask } from "../task";
import { paragraphs, READ_ONLY_TOOLS, section } from "./sections";

export function triagerTask({ brief, answers }: Pick<Run, "brief" | "answers">): AgentTask<Triage> {
  const answered = answers.map(({ question, answer }) =>
    paragraphs(section("question", question), section("answer", answer)),
  );
  return {
    role: "triager",
    material: [section("brief", brief), ...answered],
    request: "Triage this brief, and call submit_triage.",
    workingTools: READ_ONLY_TOOLS,
    endings: [
      {
        name: "submit_triage",
        description: "Give your verdict. For `ask`, the reason is the questions themselves.",
        schema: triageSchema,
      },
    ],
  };
}

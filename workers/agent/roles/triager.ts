import { type Triage, triageSchema } from "@/server/core/run/plan/brief";
import type { AgentTask } from "../task";
import { amendmentSections, briefSection, type Commission, READ_ONLY_TOOLS } from "./sections";

export function triagerTask({ brief, amendments }: Commission): AgentTask<Triage> {
  return {
    role: "triager",
    material: [briefSection(brief), ...amendmentSections(amendments)],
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

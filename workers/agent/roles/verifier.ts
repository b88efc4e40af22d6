import { placeOf } from "@/server/core/evidence/wording";
import { type Defect, type Verdict, verdictSchema } from "@/server/core/run/findings/defect";
import { WORKING_TOOLS } from "@/server/core/run/plan/contract";
import type { AgentTask } from "../task";
import { type Diff, diffSection, paragraphs, type Subject, section, subjectSections } from "./sections";

interface VerifierInput {
  subject: Subject;
  diff: Diff;
  finding: Defect;
}

export function verifierTask(input: VerifierInput): AgentTask<Verdict> {
  const { severity, summary, file, detail } = input.finding;
  const place = file ? ` in ${placeOf(input.finding)}` : "";
  const request = paragraphs(
    section("finding", paragraphs(`${severity}${place}: ${summary}`, detail)),
    "Try to refute this finding, and call submit_verdict.",
  );
  return {
    role: "verifier",
    material: [...subjectSections(input.subject), diffSection(input.diff)],
    request,
    workingTools: WORKING_TOOLS,
    endings: [
      {
        name: "submit_verdict",
        description: "Say whether the finding is real. The evidence is its reproduction, or what shows it to be false.",
        schema: verdictSchema,
      },
    ],
  };
}

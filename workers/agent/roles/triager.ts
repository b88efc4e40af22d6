import { type Triage, triageSchema } from "@/server/core/run/plan/brief";
import type { AgentTask } from "../task";
import { type Background, background, paragraphs, READ_ONLY_TOOLS, section } from "./sections";

interface TriagerInput extends Background {
  brief: string;
  answers: { question: string; answer: string }[];
}

export function triagerTask(input: TriagerInput): AgentTask<Triage> {
  const answers = input.answers.map(({ question, answer }) =>
    paragraphs(section("question", question), section("answer", answer)),
  );
  return {
    role: "triager",
    material: [...background(input), section("brief", input.brief), ...answers],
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

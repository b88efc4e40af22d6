import { z } from "zod";
import { type Contract, WORKING_TOOLS } from "@/server/core/run/plan/contract";
import type { AgentTask } from "../task";
import { proseSchema } from "../tools/tool";
import { type Commission, subjectSections } from "./sections";
import { withGitWarnings } from "./unfinished-git";

const testsSchema = z.object({
  summary: proseSchema.describe("Which test covers which criterion, and what none covers"),
});

interface TesterInput extends Commission {
  contract: Contract;
}

export function testerTask(subject: TesterInput): AgentTask<{ summary: string }> {
  return withGitWarnings({
    role: "tester",
    material: subjectSections(subject),
    request:
      subject.amendments.length > 0
        ? "Write acceptance tests for the contract as amended, in new files, or bring those that you wrote in line with it. Then call submit_tests."
        : "Write acceptance tests for the contract, in new files, and call submit_tests.",
    workingTools: WORKING_TOOLS,
    usesSkills: true,
    endings: [{ name: "submit_tests", description: "Hand in the test files that you added.", schema: testsSchema }],
  });
}

import { z } from "zod";
import { type Contract, WORKING_TOOLS } from "@/server/core/run/plan/contract";
import type { RepoSettings } from "@/server/core/settings/repo-settings";
import type { AgentTask } from "../task";
import { proseSchema } from "../tools/tool";
import { type Background, background, contractSection, settingsSection } from "./sections";
import { skillTools } from "./skill-tools";

interface TesterInput extends Background {
  contract: Contract;
  settings: RepoSettings;
}

const testsSchema = z.object({
  summary: proseSchema.describe("Which test covers which criterion, and what none covers"),
});

export function testerTask(input: TesterInput): AgentTask<{ summary: string }> {
  return {
    role: "tester",
    material: [...background(input), settingsSection(input.settings), contractSection(input.contract)],
    request: "Write acceptance tests for the contract, in new files, and call submit_tests.",
    workingTools: WORKING_TOOLS,
    extraTools: skillTools(input),
    endings: [{ name: "submit_tests", description: "Hand in the test files that you added.", schema: testsSchema }],
  };
}

import { z } from "zod";
import { type Contract, WORKING_TOOLS } from "@/server/core/run/plan/contract";
import type { RepoSettings } from "@/server/core/settings/repo-settings";
import type { AgentTask } from "../task";
import { proseSchema } from "../tools/tool";
import { contractSection, settingsSection } from "./sections";

const testsSchema = z.object({
  summary: proseSchema.describe("Which test covers which criterion, and what none covers"),
});

export function testerTask({
  contract,
  settings,
}: {
  contract: Contract;
  settings: RepoSettings;
}): AgentTask<{ summary: string }> {
  return {
    role: "tester",
    material: [settingsSection(settings), contractSection(contract)],
    request: "Write acceptance tests for the contract, in new files, and call submit_tests.",
    workingTools: WORKING_TOOLS,
    usesSkills: true,
    endings: [{ name: "submit_tests", description: "Hand in the test files that you added.", schema: testsSchema }],
  };
}

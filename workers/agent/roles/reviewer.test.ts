import { expect, test } from "vitest";
import { byRole } from "@/demo/scripted-model/by-role";
import { contract, scriptedSession, settings } from "@/e2e/support/agent-session";
import { runTask } from "../run-task";
import { reviewerTask } from "./reviewer";

const input = {
  subject: { brief: "", amendments: [], contract },
  diff: { text: "", cut: false },
  settings,
  criteria: [],
  earlierFindings: [],
};

test("a finding that a later one repeats is listed once", () => {
  const earlierFindings = ["superseded", "open"].map((status, index) => ({
    id: `F${index}`,
    severity: "S3",
    status,
    summary: "Slow",
  }));
  expect(reviewerTask({ ...input, earlierFindings }).request.match(/F\d.*Slow/g)).toEqual(["F1 (S3, open): Slow"]);
});

test.each([
  [["read", "bash"], true],
  [["read", "write"], false],
])("with the tools %j, the browser is given: %s", async (tools, isGiven) => {
  const { model, session } = await scriptedSession(byRole({}), { role: "reviewer" });
  await runTask({ ...session, agent: { ...session.agent, tools } }, reviewerTask(input));
  expect(model.requests[0].tools.includes("browser")).toBe(isGiven);
});

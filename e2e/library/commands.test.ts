import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { byRole, call, submitPlan, writeAndSubmit } from "@/demo/scripted-model/by-role";
import { startScriptedModel } from "@/demo/scripted-model/start-scripted-model";
import { agentText } from "../support/agent-text";
import { tempDir } from "../support/git-fixture";
import { createHome } from "../support/instance";
import { moduleFiles, moduleIssue, nodeRepo } from "../support/node-project";

test("from a terminal an agent is imported and used, a lesson is approved, and two versions are compared", async () => {
  const lesson = { text: "Change a file.", category: "economy", roles: ["coder"], paths: [], evidence: ["F1"] };
  const model = await startScriptedModel(
    byRole({
      planner: submitPlan([moduleIssue("a")]),
      coder: ({ system, attempt }) => writeAndSubmit(system === "Idle." && attempt === 1 ? {} : moduleFiles("a")),
      scribe: ({ tools }) =>
        tools.includes("submit_articles")
          ? call("submit_articles", { articles: [] })
          : call("submit_lessons", { lessons: [lesson] }),
    }),
  );
  const home = await createHome(model.env());
  onTestFinished(() => Promise.all([model.close(), home.remove()]));
  const [repo, file] = [await nodeRepo(), join(await tempDir(), "AGENT.md")];
  async function cli(...args) {
    const { exitCode, stdout, stderr } = await home.run(args);
    expect(exitCode, stderr).toBe(0);
    return stdout;
  }

  await writeFile(file, agentText("mine", "Idle.").replaceAll("\n", "\r\n"));
  expect(await cli("agent", "import", file)).toContain("version 1");
  await cli("agent", "use", "mine", "--as", "coder", "--repo", repo);
  const { runId, issues, usage } = JSON.parse(await cli("run", "--repo", repo, "--brief", file, "--yes", "--json"));
  expect([issues[0].attempts, usage.outputTokens]).toEqual([2, model.usage.outputTokens]);

  await cli("scribe", "--run", runId);
  const [{ id }] = JSON.parse(await cli("lessons", "--json"));
  expect(await cli("lessons", "approve", id, "--text", "Do the work first.")).toMatch(
    /approved[\s\S]*Do the work first/,
  );

  const table = await cli("compare", "--run", runId, "--variant", "mine@1", "coder");
  expect(table).toMatch(/coder=mine@1 +1\/1 +1\/1 +2 .*\ncoder=coder +1\/1 +1\/1 +1 /);
  expect(model.requests.findLast(({ role }) => role === "coder").messages[0].text).toContain("Do the work first.");
}, 180_000);

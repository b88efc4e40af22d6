import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { byAttempt, byIssue, call, submitPlan, writeAndSubmit } from "@/demo/scripted-model/by-role";
import { api, useFactory } from "../support/factory";
import { git, makeRepo } from "../support/git-fixture";

const factory = useFactory();
const notes = [{ key: "notes", kind: "docs", claims: ["notes.md"] }];
const coder = writeAndSubmit({ "notes.md": "Done\n" });
const lint = { name: "lint", run: "! grep -s TODO notes.md" };

test("what the planner and a person change is tried, signed, and committed to the run's branch", async () => {
  const file = "# Ours\ngates:\n  - { name: own, run: 'true' } # first\n";
  const repo = await makeRepo({ "millwright.yml": file });
  const replies = [
    submitPlan(notes, { gates: [{ name: "own", run: "exit 0" }] }),
    submitPlan(notes, { gates: [lint] }),
    call("change_plan", { change: [{ key: "nots", title: "Typo" }] }),
    call("change_plan", { change: [{ key: "notes", title: "Shorter" }] }),
  ];
  const run = await factory.run({ repo, autoSign: false, roles: { coder, planner: () => replies.shift() } });
  const { runId } = run;
  const { draft } = (await api.views.plan({ runId })).plan;
  const preview = { run: "echo no app yet; exit 1", port: 3000 };
  await api.plans.edit({ runId, version: 1, draft: { ...draft, preview } });
  await api.plans.revise({ runId, message: "A shorter title." });
  await run.settled();
  const [first, refused, , mistyped] = run.requests("planner");
  expect(first.tools).not.toContain("change_plan");
  expect(refused.results[0].text).toContain('Only a person may change the gate "own"');
  expect(mistyped.results[0].text).toContain('The plan has no issue "nots"');
  const { plan } = await api.views.plan({ runId });
  expect(plan.draft).toEqual({ ...draft, preview, issues: [{ ...draft.issues[0], title: "Shorter" }] });
  expect(plan.onBase.previewFailure).toContain("no app yet");

  await api.plans.sign({ runId, version: 3 });
  await api.plans.commitSettings({ runId });
  expect((await run.settled()).status).toBe("ready");
  expect(await run.show("millwright.yml")).toBe(
    `${file}  - name: lint\n    run: "${lint.run}"\npreview:\n  run: ${preview.run}\n  port: 3000`,
  );
  expect(run.requests("coder", "millwright-yml")).toEqual([]);
  expect(await git(repo, "show", "HEAD:millwright.yml")).toBe(file.trim());
  expect((await api.views.evidence({ runId })).markdown).toContain("lint");
});

test("a gate whose tool the plan brings fails on the base, and judges the work once the tool is there", async () => {
  const repo = await makeRepo({ "millwright.yml": "gates: [{ name: own, run: 'true' }]\n" });
  const issues = [
    { key: "tool", kind: "chore", claims: ["lint.sh"], enables: ["lint"] },
    { ...notes[0], dependsOn: ["tool"] },
  ];
  const planner = submitPlan(issues, { gates: [{ name: "lint", run: "sh lint.sh" }] });
  const coders = byIssue({
    tool: writeAndSubmit({ "lint.sh": `${lint.run}\n` }),
    notes: byAttempt(writeAndSubmit({ "notes.md": "TODO\n" }), coder),
  });
  const run = await factory.run({ repo, roles: { planner, coder: coders } });
  expect(run.outcome).toMatchObject({ status: "ready", issues: [{ attempts: 1 }, { attempts: 2 }] });
  expect(await run.show("notes.md")).toBe("Done");
});

test("gates that were signed for an empty repository are there for the next brief, until the file names its own", async () => {
  const repo = await makeRepo({});
  const first = await factory.run({ repo, roles: { coder, planner: submitPlan(notes, { gates: [lint] }) } });
  async function nextPlan() {
    const { runId } = await factory.run({ repo, autoSign: false, roles: { planner: submitPlan(notes) } });
    return api.views.plan({ runId });
  }
  expect((await nextPlan()).plan).toMatchObject({
    standing: "signable",
    settings: { gates: [lint] },
    sources: [{ part: "gate:lint", from: "run", id: first.runId }],
  });
  await writeFile(join(repo, "millwright.yml"), "gates: [{ name: own, run: 'true' }]\n");
  await git(repo, "add", ".");
  await git(repo, "commit", "-m", "Name the gates");
  expect(await nextPlan()).toMatchObject({ overruled: ["gates"], plan: { settings: { gates: [{ name: "own" }] } } });
  await git(repo, "rm", "millwright.yml");
  await git(repo, "commit", "-m", "Take the file out");
  const { until } = await factory.start({
    repo,
    autoSign: false,
    roles: { planner: submitPlan(notes, { gates: [lint] }) },
  });
  expect((await until(({ survey }) => survey)).survey.settings.gates).toEqual([]);
});

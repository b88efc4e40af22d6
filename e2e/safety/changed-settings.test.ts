import { expect, test } from "vitest";
import { byAttempt, byIssue, submitPlan, writeAndSubmit } from "@/demo/scripted-model/by-role";
import { api, useFactory } from "../support/factory";
import { gateProject } from "../support/gate-project";
import { makeRepo } from "../support/git-fixture";

const factory = useFactory();
const SETTINGS = "gates:\n  - { name: signed, run: 'true' }\n";
const withGate = (run) => `${SETTINGS}  - { name: added, run: ${JSON.stringify(run)} }\n`;

test("changed settings go back to the coder until they work, and the evidence names each protected file", async () => {
  const run = await factory.run({
    repo: await makeRepo({ "millwright.yml": SETTINGS }),
    roles: {
      planner: submitPlan([{ key: "settings", kind: "chore", claims: ["millwright.yml", "AGENTS.md"] }]),
      coder: byAttempt(
        writeAndSubmit({ "millwright.yml": `${SETTINGS}retries: 3\n` }),
        writeAndSubmit({ "millwright.yml": withGate("test -e AGENTS.md"), "AGENTS.md": "Be brief.\n" }),
      ),
    },
  });
  expect(run.outcome).toMatchObject({ status: "ready", issues: [{ attempts: 2 }] });
  expect(JSON.stringify(run.requests("coder").at(-1))).toContain("`retries` is not a setting");
  const { evidence, markdown } = await api.views.evidence({ runId: run.runId });
  const named = ["The protected file AGENTS.md changed.", "The protected file millwright.yml changed."];
  expect(evidence.pointers.map(({ text }) => text)).toEqual(named);
  for (const sentence of named) expect(markdown).toContain(sentence);
});

test("a gate that one issue adds has to pass on the other issues' work", async () => {
  const run = await factory.run({
    repo: await makeRepo({ "millwright.yml": SETTINGS }),
    roles: {
      planner: submitPlan([
        { key: "settings", kind: "chore", claims: ["millwright.yml"] },
        { key: "notes", kind: "docs", claims: ["notes.md"], dependsOn: ["settings"] },
      ]),
      coder: byIssue({
        settings: writeAndSubmit({ "millwright.yml": withGate("! grep -s TODO notes.md") }),
        notes: byAttempt(writeAndSubmit({ "notes.md": "TODO\n" }), writeAndSubmit({ "notes.md": "Done\n" })),
      }),
    },
  });
  expect([run.outcome.status, await run.show("notes.md")]).toEqual(["ready", "Done"]);
});

test("settings are tried however they change", async () => {
  const { attempt } = await gateProject({
    "millwright.yml": `setup: ""\n${SETTINGS}`,
    "a.test.js": 'require("node:test")("never run", () => { throw new Error(); });\n',
  });
  const failureOf = async (files) =>
    (await attempt(files, { contract: { kind: "chore" } })).gates.map(({ failure }) => failure ?? "").join("");
  expect(await failureOf({ "millwright.yaml": SETTINGS })).toContain("Keep only millwright.yml");
  expect(await failureOf({ "millwright.yml": null, "millwright.yaml": "gates: [" })).toContain(
    "millwright.yaml, line 1",
  );
  expect(await failureOf({ "millwright.yml": "prepare: exit 4\ngates: []\n" })).toContain("`prepare` failed");
  expect(await failureOf({ "millwright.yml": null })).toContain("has red tests: never run");
  expect(await failureOf({ "millwright.yml": null, "millwright.yaml": SETTINGS })).toBe("");
});

test("the plan and the evidence say that a proposed gate was dropped, though it was the only one", async () => {
  const run = await factory.run({
    repo: await makeRepo({
      "millwright.yml": 'setup: ""\n',
      "package.json": JSON.stringify({ scripts: { lint: "exit 1" } }),
    }),
    roles: {
      planner: submitPlan([{ key: "notes", kind: "docs", claims: ["notes.md"] }], {
        gates: [{ name: "own", run: "true" }],
      }),
      coder: writeAndSubmit({ "notes.md": "Done\n" }),
    },
  });
  const { runId } = run;
  expect((await api.views.plan({ runId })).plan.onBase.dropped).toMatchObject([{ gate: "lint" }]);
  expect((await api.views.evidence({ runId })).markdown).toContain('The proposed gate "lint" was left out');
});

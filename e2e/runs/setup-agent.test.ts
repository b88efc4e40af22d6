import { expect, test } from "vitest";
import { call, steps, submitPlan, writeAndSubmit } from "@/demo/scripted-model/by-role";
import { api, useFactory } from "../support/factory";
import { makeRepo } from "../support/git-fixture";

const factory = useFactory();
const planner = submitPlan([{ key: "notes", kind: "docs", claims: ["notes.md"] }]);
const coder = writeAndSubmit({ "notes.md": "Done\n" });
const submit = (change) => call("submit_settings", { reason: "The tests load a generated file.", ...change });
const gate = (run, more = {}) => ({ gates: [{ name: "test", run, ...more }] });
const mend = { prepare: "node generate.js", env: { WORD: "made" } };

/** Its tests load a file that nothing proposed would generate. */
function needsGenerating(more = {}) {
  const file = (name) =>
    `const [test, word] = [require("node:test"), require("../made.js")];\ntest("${name}", () => require("node:assert").equal(word, "made"));\n`;
  return makeRepo({
    ".gitignore": "made.js\n",
    "generate.js": 'require("fs").writeFileSync("made.js", "module.exports = " + JSON.stringify(process.env.WORD));\n',
    ...Object.fromEntries(["a", "b", "c"].map((name) => [`test/${name}.test.js`, file(`${name} works`)])),
    ...more,
  });
}

test("the agent mends the settings, a person signs them, and the next brief buys no second call", async () => {
  const repo = await needsGenerating({ "token.txt": "only-for-the-tests" });
  const { projectId } = await api.projects.add({ origin: repo, forRun: true });
  await api.environments.setSecret({ projectId, name: "TEST_TOKEN", value: "only-for-the-tests" });
  const look = 'env | grep -oE "^(HTTPS_PROXY|TEST_TOKEN)" || echo neither';
  const shell = [{}, { offline: true }].map((more) => ({ tool: "bash", input: { command: look, ...more } }));
  const withMark = ({ results }) => {
    const [mark] = /\[redacted:m\w+\]/.exec(results[2].text);
    const calls = [
      { tool: "bash", input: { command: `echo ${mark} | rev` } },
      { tool: "try_settings", input: { ...mend, env: { ...mend.env, TOKEN: mark } } },
    ];
    return { calls: [{ tool: "try_settings", input: mend }, ...calls] };
  };
  const setup = steps({ calls: [...shell, { tool: "read", input: { path: "token.txt" } }] }, withMark, submit(mend));
  const autonomy = { level: "sign" };
  const run = await factory.run({ repo, autoSign: false, settings: { autonomy }, roles: { setup, planner, coder } });
  const { runId } = run;
  const [first, second, third] = run.requests("setup");
  expect(first.prompt).toMatch(/Cannot find module.*3 of 3 test files never ran/s);
  expect(second.results.slice(0, 2).map(({ text }) => text)).toEqual(["HTTPS_PROXY", "neither"]);
  expect(third.results.slice(1).map(({ text }) => text)).toEqual(Array(2).fill(expect.stringContaining("a secret")));
  expect(third.results[0].text).toMatch(/Every test file ran \(3\).*These settings work/s);
  expect(Object.values((await run.state()).inbox)[0].detail).toMatch(/generated file.*The policy does not sign it/s);
  const { plan, setupAgent } = await api.views.plan({ runId });
  expect(setupAgent).toMatchObject({
    trials: 1,
    mended: ["prepare: node generate.js", "env: WORD=made", setupAgent.proposed[0]],
  });
  expect(plan.sources).toContainEqual({ part: "prepare", from: "agent", isRemoved: false });

  await api.plans.sign({ runId, version: 1 });
  await api.plans.commitSettings({ runId });
  expect((await run.settled()).status).toBe("ready");
  expect(await run.show("millwright.yml")).toContain("prepare: node generate.js\nenv:\n  WORD: made");
  expect((await api.views.evidence({ runId })).markdown).toContain("Every test file ran");

  const next = await factory.run({
    repo,
    autoSign: false,
    settings: { autonomy: { level: "by-hand" } },
    roles: { planner },
  });
  expect(next.requests("setup")).toEqual([]);
  expect((await api.views.plan(next)).plan).toMatchObject({ settings: mend, doubts: [], onBase: { passedTests: 3 } });
});

test("an agent cannot empty a gate, and what runs less goes back once and then to a person", async () => {
  const pause = call("glob", { pattern: "*.js" });
  const oneFile = submit({ ...mend, ...gate("node --test test/a.test.js") });
  const setup = steps(
    submit(gate("true")),
    submit(gate("node --test || true")),
    pause,
    submit(gate("node -e 'console.log(\"1..1\\nok 1 - a works\")'", { report: "tap" })),
    submit(gate("node -e 0")),
    pause,
    oneFile,
  );
  const run = await factory.run({ repo: await needsGenerating(), roles: { setup, planner, coder } });
  const { runId } = run;
  const unrun = "2 of 3 test files never ran in any gate: test/b.test.js, test/c.test.js.";
  expect(
    run.requests("setup").flatMap(({ results }) => results.filter(({ isError }) => isError).map(({ text }) => text)),
  ).toEqual(
    ["checks nothing", "hides a failure", "test files are emptied", "No gate names a test", unrun].map((text) =>
      expect.stringContaining(text),
    ),
  );
  expect(run.outcome.status).toBe("needs-human");
  expect((await api.views.plan({ runId })).plan.doubts).toEqual([expect.stringContaining(unrun)]);
  await api.plans.sign({ runId, version: 1 });
  await run.settled();
  expect((await api.views.evidence({ runId })).evidence.notChecked).toContain(unrun);
});

test("a gateway that does not know the role leaves a failing base to a person", async () => {
  const run = await factory.run({ repo: await needsGenerating(), roles: { planner } });
  expect(run.outcome.status).toBe("needs-human");
  expect((await api.views.plan(run)).plan.doubts).toEqual([
    expect.stringContaining("is red on the base"),
    expect.stringContaining("The set-up agent stopped"),
  ]);
});

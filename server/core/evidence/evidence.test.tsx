import fc from "fast-check";
import { renderToStaticMarkup } from "react-dom/server";
import Markdown from "react-markdown";
import remarkGfm from "remark-gfm";
import { expect, test } from "vitest";
import { assertProperty } from "@/e2e/support/assert-property";
import { newIssue } from "@/server/core/run/issues/evolve";
import { contractSchema } from "@/server/core/run/plan/contract";
import { criteriaOf, verdictsOn } from "@/server/core/run/reviews/criteria";
import { projectSettingsSchema } from "@/server/core/settings/project-settings";
import { repoSettingsSchema } from "@/server/core/settings/repo-settings";
import { newRun } from "../run/evolve";
import { buildEvidence } from "./build-evidence";
import { evidenceMarkdown } from "./evidence-markdown";
import { markdownText } from "./markdown-text";
import { lineRanges } from "./wording";

const by = { id: "1", name: "Maya" };
const HEAD = "a".repeat(40);

function mergedRun({
  red = { status: "proven", tests: ["parse > stops"] },
  test = "stops",
  words = "Stops early",
  said = { notChecked: [words] },
} = {}) {
  const policy = projectSettingsSchema.parse({});
  const run = newRun({ id: "r", projectId: "p", title: words, brief: "", branch: "b", policy, autoSign: false, by }, 0);
  const issue = newIssue(
    contractSchema.parse({ key: "depth", title: "Depth", objective: "-", criteria: ["-", "-"], claims: ["*"] }),
  );
  Object.assign(issue.contract, { title: words, criteria: [words, "Is quick"] });
  const proof = {
    red,
    coverage: { covered: 3, changed: 5, uncovered: [{ file: "a.js", lines: [4, 5] }] },
    newDependencies: ["left-pad"],
    notChecked: [],
  };
  const files = [{ path: "a.js", status: "added", blob: "1", added: 5, removed: 0 }];
  const verdicts = [{ issue: "depth", text: words, request: null, met: true, evidence: words, test }];
  const review = { verdicts, files, whole: { summary: words, notes: [{ path: "a.js", text: words }], unseen: [] } };
  const submission = { files: ["a.js"], assumptions: [words], ...said };
  Object.assign(issue, { status: "merged", attempts: [{ merged: true, submission, review }] });
  const settings = repoSettingsSchema.parse({ gates: ["lint", "test"].map((name) => ({ name, run: "true" })) });
  return Object.assign(run, {
    order: ["depth"],
    plans: [{ draft: {} }],
    amendments: [{ id: "A1", kind: "answer", by, text: words, question: words, dropped: { by, text: words } }],
    issues: { depth: issue },
    survey: { defaultBranch: "trunk" },
    signed: { version: 1, by, settings, baseline: { alreadyRed: { test: ["old one"] }, dropped: [] } },
    integration: { head: HEAD, base: "b".repeat(40), train: 1, published: HEAD, branch: { files, proof } },
  });
}

const tests = [
  { name: "parse > stops", status: "passed" },
  { name: "parse > starts", status: "passed" },
  { name: "old one", status: "failed" },
];
const validation = (number, gate, status, more = {}) => ({
  number,
  gate,
  status,
  purpose: "gate",
  commit: HEAD,
  summary: "",
  flakyTests: [],
  ...more,
});
const finding = (id, severity, status, more = {}) => ({
  id,
  severity,
  status,
  summary: `About ${id}`,
  at: 0,
  votes: [],
  ruling: null,
  ...more,
});
const render = (markdown) => renderToStaticMarkup(<Markdown remarkPlugins={[remarkGfm]}>{markdown}</Markdown>);

test("a gate counts only by its latest result on the exact head", () => {
  const { gates, pointers } = buildEvidence({
    tests,
    run: mergedRun(),
    validations: [
      validation(1, "lint", "passed", { commit: "c".repeat(40) }),
      validation(3, "test", "failed"),
      validation(2, "test", "passed"),
      validation(4, "test", "passed", { purpose: "old-tests" }),
    ],
  });
  expect(gates.map(({ status }) => status)).toEqual(["not-run", "failed"]);
  expect(pointers.filter(({ level }) => level === "blocking")).toHaveLength(2);
});

test.each([
  [{}, "red-green", "parse > stops"],
  [{ red: { status: "weak", tests: ["parse > stops"] } }, "weak", "parse > stops"],
  [{ red: { status: "proven", tests: ["parse > starts"], unloaded: ["parse > stops"] } }, "weak", "parse > stops"],
  [{ test: "starts" }, "unproven", "parse > starts"],
  [{ test: "a test that the reviewer made up" }, "no-test", null],
  [{ test: "old one" }, "no-test", null],
  [{ test: null }, "no-test", null],
])("a criterion is red, then green only where the factory saw it: %j", (options, proof, name) => {
  const { issues } = buildEvidence({ tests, run: mergedRun(options), validations: [] });
  expect(issues[0].criteria).toMatchObject([{ met: true, proof, test: name }, { met: null }]);
});

test("the report names waivers, refuted findings, what shipped and what was not checked", () => {
  const run = mergedRun();
  run.findings = {
    F1: finding("F1", "S3", "waived", { ruling: { by, text: "Rare", at: 0, commit: HEAD } }),
    F3: finding("F3", "S4", "superseded"),
    F2: finding("F2", "S2", "refuted", {
      votes: [{ judge: null, counts: true, verdict: "refuted", evidence: "Ran it" }],
    }),
  };
  run.meter.total = { tokens: 1234, usd: 1, unpricedCalls: 1 };
  const evidence = buildEvidence({
    tests,
    run,
    validations: [validation(1, "lint", "skipped"), validation(2, "test", "passed")],
  });
  expect(evidence.pointers.map(({ text }) => text)).toEqual([
    "Maya waived F1 (S3): About F1",
    "New dependencies: left-pad.",
    "No test runs 2 changed lines.",
  ]);
  expect(evidence.notChecked).toEqual([
    expect.stringContaining('"lint" was skipped'),
    expect.stringContaining("old one"),
    expect.stringContaining("no verdict"),
  ]);
  const markdown = evidenceMarkdown(evidence);
  for (const part of [
    "1 of 2 gates passed",
    "**F1** waived by Maya on `aaaaaaa`: Rare",
    "**F2** S2, refuted",
    "- **F3**: superseded. The code",
    "The verifier refuted: Ran it",
    "`a.js` 4-5",
    "1,234 tokens, price unknown",
  ])
    expect(markdown).toContain(part);
});

test("a model's words add no markup to the report", () => {
  const pieces = [
    "`",
    "``",
    "\\",
    "|",
    "\n\n",
    "# ",
    "- ",
    "1. ",
    "[a](b)",
    "![a](b)",
    "<b>",
    "<!--",
    "**a**",
    "~~a~~",
    "&lt;",
    "https://a.example",
    "www.a.example",
    "a@a.example",
    "a",
    " ",
    "[^1]",
    "---",
  ];
  const tags = (words) => {
    const evidence = buildEvidence({
      tests,
      run: mergedRun({ words }),
      validations: [validation(1, "lint", "passed", { summary: words })],
    });
    return render(evidenceMarkdown(evidence)).match(/<(?!\/?code)[^>]+>/g);
  };
  const plain = tags("a");
  const text = fc.array(fc.constantFrom(...pieces), { maxLength: 8 }).map((parts) => `${parts.join("")}a`);
  assertProperty(
    fc.property(text, (words) => void expect(tags(words)).toEqual(plain)),
    { numRuns: 50 },
  );
  expect(render(markdownText("Use `a<b>` not <b> & *c*"))).toBe(
    "<p>Use <code>a&lt;b&gt;</code> not &lt;b&gt; &amp; *c*</p>",
  );
  expect(render(markdownText("`a\\n` or `b`"))).toBe("<p>`a\\n` or <code>b</code></p>");
  expect(markdownText("'a  b' and `a  b`,\r\n  not 'a b'")).toBe("'a\u00a0 b' and `a  b`, not 'a b'");
  expect(markdownText("@maya fixes #12")).not.toMatch(/@maya|#12/);
});

test("what a coder could not check is taken from its summary where it gives no list", () => {
  const summary = "Added a limit. I couldn’t run it on Windows. The docs are not tested.";
  const evidence = buildEvidence({ tests, run: mergedRun({ said: { summary } }), validations: [] });
  expect(evidenceMarkdown(evidence)).toContain(
    "could not check\n\n- The coder of depth: I couldn't run it on Windows.\n- The coder of depth: The docs are not tested.",
  );
});

test("a coder's caveats outlast a later empty list, and those of dropped work are not quoted", () => {
  const run = mergedRun({ said: { notChecked: ["Windows"] } });
  const later = (notChecked, more) => ({ submission: { files: [], summary: "", notChecked }, ...more });
  run.issues.depth.attempts.push(
    later(["Dropped"], { isDropped: true }),
    later(["Replaced"]),
    later([], { merged: true }),
  );
  expect(buildEvidence({ tests, run, validations: [] }).codersUnchecked).toMatchObject([{ text: "Windows" }]);
});

test("tests that only failed to load are said to, beside those that are proven", () => {
  const run = mergedRun({ red: { status: "proven", tests: ["parse > starts"], unloaded: ["parse > stops"] } });
  expect(buildEvidence({ tests, run, validations: [] }).notChecked.join()).toContain(
    "at least 1 test did not load or stopped",
  );
});

test("a weak proof by a gate that names no tests is not said to have failed to load", () => {
  const evidence = buildEvidence({ tests, run: mergedRun({ red: { status: "weak", tests: [] } }), validations: [] });
  expect(evidenceMarkdown(evidence)).toContain("a gate was red on the base");
  expect(evidenceMarkdown(evidence)).not.toContain("load");
});

test("a test that is meant to fail is not cited", () => {
  const failing = tests.map((each) => ({ ...each, failsAsExpected: true }));
  const { issues, red } = buildEvidence({ tests: failing, run: mergedRun(), validations: [] });
  expect([issues[0].criteria[0].test, red.tests]).toEqual([null, []]);
});

test("a criterion with an exception has no tick, even once the reviewer's words can no longer be quoted", () => {
  const run = mergedRun();
  const { review } = run.issues.depth.attempts[0];
  const given = [{ criterion: 1, met: true, evidence: "", exception: "Not past 4,300 digits" }];
  review.verdicts = verdictsOn(criteriaOf(run, run.issues.depth), given);
  const markdown = () => evidenceMarkdown(buildEvidence({ tests, run, validations: [] }));
  expect(markdown()).toMatch(/an exception to 1 of.*○ Stops early.*met, with an exception.*Not past 4,300 digits/s);

  review.files = [...review.files, { path: "gone.js", blob: "2" }];
  expect(markdown()).toMatch(/○ Stops early.*met, with an exception/s);
  expect(markdown()).not.toContain("4,300");
});

test("screenshots are called the head's only where they show its very files", () => {
  const run = mergedRun();
  const [attempt] = run.issues.depth.attempts;
  attempt.submission.commit = "c".repeat(40);
  const [verdict] = attempt.review.verdicts;
  verdict.look = { how: "seen", tree: "t1", screenshots: [{ name: "/a](x) at 390×844", blob: "f00" }] };
  const markdown = (tree) =>
    evidenceMarkdown(
      buildEvidence({ tests, run, validations: [validation(1, "test", "passed", { tree })] }),
      "http://mill",
    );
  expect(render(markdown("t1"))).toContain(
    'Screenshots of the head: <a href="http://mill/api/runs/r/screenshots/f00">/a](x) at 390×844</a>',
  );
  expect(markdown("t2")).toContain("Screenshots of ccccccc, not of the head");
  expect(markdown("t2")).not.toContain("without looking");

  verdict.look.how = "cannot-see";
  expect(markdown("t1")).toMatch(/judged 1 of the criteria.*Not checked.*without looking.*could not see images.*f00/s);

  attempt.review.files = [{ path: "a.js", blob: "older" }];
  expect(markdown("t2")).not.toMatch(/Screenshots|f00/);
});

test("a verdict that 0.1.0 recorded goes stale when a later attempt changes its files", () => {
  const run = mergedRun();
  const [first] = run.issues.depth.attempts;
  first.review = { verdicts: first.review.verdicts, at: 1 };
  run.issues.depth.attempts.push({ merged: true, startedAt: 2, submission: first.submission });
  const [{ criteria }] = buildEvidence({ tests, run, validations: [] }).issues;
  expect(criteria[0]).toMatchObject({ evidence: "", changedSince: ["a.js"] });
});

test("the report points to a gate of the repository's that the run goes without", () => {
  const run = mergedRun();
  const { settings } = run.signed;
  Object.assign(run.survey, { settings, inFile: { gates: [...settings.gates, { name: "types", run: "tsc" }] } });
  expect(buildEvidence({ tests, run, validations: [] }).changedSettings).toEqual(['gate "types"']);
});

test("lines are told as ranges", () => {
  expect(lineRanges([1, 2, 3, 7, 9, 10])).toBe("1-3, 7, 9-10");
});

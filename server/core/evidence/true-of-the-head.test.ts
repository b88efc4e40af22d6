import fc from "fast-check";
import { expect, test } from "vitest";
import { assertProperty } from "@/e2e/support/assert-property";
import { seededRandom } from "@/e2e/support/seeded-random";
import { SimulatedCoders } from "@/e2e/support/simulate-code";
import { Simulation } from "@/e2e/support/simulate-run";
import { buildEvidence } from "./build-evidence";
import { evidenceMarkdown } from "./evidence-markdown";

const worlds = fc.record({
  shapes: fc.array(fc.record({ follows: fc.boolean(), shared: fc.constantFrom([], ["shared.js"], ["AGENTS.md"]) }), {
    minLength: 1,
    maxLength: 4,
  }),
  trouble: fc.constantFrom(0.5, 0.8, 1),
  seed: fc.nat(),
});

/** The kinds of statement that were met, so that the property cannot hold for want of them. */
const met = new Set();

function checkCitations(evidence, markdown, code, head) {
  const words = code.wordsAt(head);
  for (const word of markdown.match(/\b(sym|test)\d+\b/g) ?? [])
    expect(words, "it cites only what is there").toContain(word);
  const changes = code.changes("base", head);
  expect(evidence.files.map(({ path, status }) => [path, status])).toEqual(
    changes.map(({ path, status }) => [path, status]),
  );
  expect(evidence.protectedFiles).toEqual(changes.map(({ path }) => path).filter((path) => path === "AGENTS.md"));
  for (const { path, isSeen } of evidence.files) {
    const unshown = code.linesAt(head).filter((line) => line.startsWith(`${path} `) && !code.shown.has(line));
    if (unshown.length > 0) expect(isSeen, `nobody saw ${unshown}`).toBe(false);
    if (!isSeen) met.add("unseen");
  }
  for (const { test, proof, exception, changedSince, supersededBy } of evidence.issues.flatMap(
    ({ criteria }) => criteria,
  )) {
    if (proof === "red-green") expect(evidence.red.tests).toContain(test);
    if (proof === "weak") expect(evidence.red.unloaded).toContain(test);
    if (exception !== null) met.add(exception ? "exception" : "unquoted exception");
    met.add(supersededBy ? "superseded" : changedSince.length > 0 ? "stale" : proof);
  }
}

function checkWork(evidence, markdown, words) {
  for (const { key, shipped, status, dropped } of evidence.issues) {
    expect(shipped, `${key} is in the branch`).toBe(words.includes(`work-${key}`));
    if (status === "dropped")
      expect(markdown).toContain(`${dropped.by.name} dropped ${key}, so the branch lacks it: ${dropped.text}`);
    if (dropped) met.add(shipped ? "dropped rework" : "dropped issue");
  }
  for (const { id, kind, issue, carriedOut, dropped } of evidence.amendments) {
    expect(markdown).toContain(`**${id}**`);
    if (issue) expect(carriedOut, `${id} is in the branch`).toBe(words.includes(id));
    if (kind === "request" && dropped) expect(markdown).toContain(`The branch lacks ${id}`);
    met.add(`${kind} ${carriedOut ? "carried out" : dropped ? "dropped" : "open"}`);
  }
  const isAmiss =
    evidence.issues.some(({ dropped }) => dropped) ||
    evidence.findings.some(({ status }) => ["waived", "open"].includes(status));
  if (isAmiss) expect(markdown).not.toContain("Nothing was waived, dropped or left open");
}

function checkFindings({ findings }, texts) {
  for (const { id, status, summary, file, line } of findings.filter(({ file }) => file)) {
    const lines = texts.get(file)?.split("\n") ?? [];
    if (status === "fixed") expect(lines, `${id} is fixed`).not.toContain(summary);
    if (status === "waived" || status === "open") {
      expect(lines, `${id} is ${status}`).toContain(summary);
      if (line) expect(lines[line - 1]).toBe(summary);
    }
    met.add(status);
  }
}

function checkEvidence({ run, workers: code }) {
  const { head } = run.integration;
  const evidence = buildEvidence({ run, validations: [], tests: code.testsAt(head) });
  const markdown = evidenceMarkdown(evidence);
  checkCitations(evidence, markdown, code, head);
  checkWork(evidence, markdown, code.wordsAt(head));
  if (evidence.obstacle !== null) return;
  // Until the head is offered, findings are also about work that has not merged.
  checkFindings(evidence, code.textsAt(head));
  const wasRed = evidence.findings.some(({ source }) => source === "train");
  if (!wasRed) expect(evidence.red, "an offered head has been proved as a whole").not.toBeNull();
}

test("through amendments, drops, new plans and fixes, every statement of the evidence is true of the head", () => {
  assertProperty(
    fc.property(worlds, ({ shapes, trouble, seed }) => {
      const issues = shapes.map(({ follows, shared }, index) => ({
        key: `t${index}`,
        dependsOn: follows && index > 0 ? [`t${index - 1}`] : [],
        claims: [`t${index}.js`, ...shared],
      }));
      const world = { issues, parallel: 4, waitForAccepted: false, trouble, random: seededRandom(seed) };
      const simulation = new Simulation(
        { ...world, calmAfter: 600, isTargetStill: true, Workers: SimulatedCoders },
        () => {},
      );
      let checked = "";
      while (simulation.step()) {
        const { integration, status, amendments, generation } = simulation.run;
        const state = [integration?.head, status, amendments.length, generation].join();
        if (integration?.train && state !== checked) checkEvidence(simulation);
        checked = state;
      }
    }),
    { numRuns: 15, endOnFailure: true },
  );
  expect([...met]).toEqual(
    expect.arrayContaining([
      ...["red-green", "no-test", "stale", "superseded", "unseen", "fixed", "waived"],
      ...["weak", "exception", "unquoted exception"],
      ...["dropped issue", "dropped rework", "request carried out", "request dropped", "guidance carried out"],
      ...["answer carried out", "message carried out", "plan carried out"],
    ]),
  );
});

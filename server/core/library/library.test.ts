import fc from "fast-check";
import { expect, test } from "vitest";
import { assertProperty } from "@/e2e/support/assert-property";
import { articlesAbout } from "./article";
import { lessonsFor } from "./lesson";
import { areAlike, mergeLessons } from "./merge-lessons";
import { parseVariant } from "./parse-variant";
import { parseSkill } from "./skill";

const TEXT = "Round prices to whole cents once, with roundCents.";
const lesson = (more = {}) => ({
  id: "L1",
  projectId: "p",
  text: TEXT,
  category: "execution",
  roles: ["coder"],
  paths: [],
  document: null,
  status: "approved",
  decided: null,
  approvedAt: 10,
  evidence: 1,
  at: 1,
  ...more,
});
const mistake = (id, at = 20) => ({ id, at, projectId: "p", category: "execution", lessonIds: [], repeats: [] });
const candidate = (more = {}) => ({
  text: TEXT,
  category: "execution",
  roles: ["tester"],
  paths: ["b"],
  evidence: ["F1"],
  ...more,
});
const merge = (existing, lessons, unread = [mistake("F1")]) =>
  mergeLessons({ existing, unread, distillation: { mistakes: [], lessons }, newId: () => "new", at: 30 });

test.each([
  [["src/money/**"], ["src/money/tax.js"], true],
  [["src/money"], ["src/**"], true],
  [["package-lock.json"], ["package-lock.json"], true],
  [[], ["anything.js"], true],
  [["src/money/**"], ["src/moneybags.js", "test/money.js"], false],
  [["src/a.js"], ["src/b.js"], false],
  [["api/migrations/**"], ["web/migrations/1.sql"], false],
])("a lesson about %j and an issue that claims %j: %s", (paths, claims, given) => {
  expect(lessonsFor([lesson({ paths })], { role: "coder", claims })).toHaveLength(given ? 1 : 0);
});

test("only approved lessons for the role reach a prompt, and no governance proposal", () => {
  const others = [{ status: "proposed" }, { status: "rejected" }, { roles: ["reviewer"] }, { document: "AGENTS.md" }];
  expect(lessonsFor(others.map(lesson), { role: "coder", claims: null })).toEqual([]);
});

test("lessons stay within their limit, and the best evidenced is never the one left out", () => {
  const some = fc.array(fc.record({ length: fc.integer({ min: 1, max: 1_000 }), evidence: fc.nat(9) }), {
    minLength: 1,
    maxLength: 60,
    size: "max",
  });
  assertProperty(
    fc.property(some, (specs) => {
      const lessons = specs.map(({ length, evidence }, id) => lesson({ id, evidence, text: "x".repeat(length) }));
      const given = lessonsFor(lessons, { role: "coder", claims: null });
      expect(given.map(({ text }) => text).join("").length).toBeLessThanOrEqual(8_000);
      expect(lessons[given[0].id].evidence).toBe(Math.max(...specs.map(({ evidence }) => evidence)));
    }),
    { numRuns: 50 },
  );
});

test("a rewording is alike, but other advice and the opposite advice are not", () => {
  expect(areAlike(TEXT, "With `roundCents`, round the price once to whole cents")).toBe(true);
  expect(areAlike(TEXT, "Store dates in UTC.")).toBe(false);
  expect(areAlike(TEXT, `Never ${TEXT}`)).toBe(false);
});

test("a repeat of an approved lesson adds evidence and leaves what the person approved", () => {
  const approved = lesson({ paths: ["a"] });
  const { lessons, mistakes } = merge(
    [approved],
    [candidate({ text: "Other words.", sameAs: "L1", evidence: ["F1", "F2"] })],
    [mistake("F1"), mistake("F2", 5)],
  );
  expect(lessons).toEqual([{ ...approved, evidence: 3 }]);
  expect(mistakes).toMatchObject([
    { read: true, lessonIds: ["L1"], repeats: ["L1"] },
    { read: true, lessonIds: ["L1"], repeats: [] },
  ]);
});

test("a rejected lesson is not proposed again, a proposed one widens, and twins in one answer become one", () => {
  expect(merge([lesson({ status: "rejected", approvedAt: null })], [candidate()]).lessons).toMatchObject([
    { id: "L1", status: "rejected" },
  ]);
  expect(merge([lesson({ status: "proposed", approvedAt: null, paths: ["a"] })], [candidate()]).lessons).toMatchObject([
    { id: "L1", roles: ["coder", "tester"], paths: ["a", "b"] },
  ]);
  expect(merge([], [candidate(), candidate()]).lessons).toMatchObject([{ id: "new", status: "proposed", evidence: 1 }]);
});

test("a proposed lesson that a person has edited gains only evidence", () => {
  const edited = lesson({ status: "proposed", approvedAt: null, paths: ["a"], edited: true });
  expect(merge([edited], [candidate()]).lessons).toEqual([{ ...edited, evidence: 2 }]);
});

test("an issue gets the articles that it names first, then those about its claims", () => {
  const articles = Object.entries({ all: ["."], near: ["src"], far: ["docs"], named: [] }).map(([slug, paths]) => ({
    slug,
    paths,
    text: "x",
  }));
  expect(articlesAbout(articles, { claims: ["src/a.js"], articles: ["named"] }).map(({ slug }) => slug)).toEqual([
    "named",
    "all",
    "near",
  ]);
});

test.each([
  ["\uFEFF---\r\nname: x\r\ndescription: >\r\n  Cut a\r\n  release\r\n---\r\n\r\nSteps.\r\n", "Cut a release"],
  ["---\ndescription: Use when: releasing\n---\nSteps.", "Use when: releasing"],
  ["Steps.", "Steps."],
])("a skill saved as %j is read", (text, description) => {
  expect(parseSkill(".agents/skills/release/SKILL.md", text)).toMatchObject({
    name: "release",
    description,
    text: "Steps.",
  });
});

test("a variant names models and agents by role", () => {
  expect(parseVariant("openai-compatible:qwen3:8b, reviewer = strict@2,coder=terse")).toEqual({
    models: { coder: "openai-compatible:qwen3:8b" },
    agents: { reviewer: { name: "strict", number: 2 }, coder: { name: "terse" } },
  });
  expect(() => parseVariant("planner=x")).toThrow(/not a role that can be compared/);
  expect(() => parseVariant("coder=")).toThrow(/not a variant/);
});

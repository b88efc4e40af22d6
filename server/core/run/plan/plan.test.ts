import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { assertProperty } from "@/e2e/support/assert-property";
import { checkClaims, claimMatcher } from "@/server/core/claims/claims";
import { indexFiles, overlap, patternsOf } from "@/server/core/claims/overlap";
import { checkPlan } from "./check-plan";
import { planDraftSchema } from "./contract";
import { planWarnings } from "./plan-warnings";
import { schedulePlan } from "./schedule-plan";

const draftOf = (...issues) =>
  planDraftSchema.parse({
    summary: "s",
    issues: issues.map((issue) => ({
      title: "t",
      objective: "o",
      criteria: ["c"],
      claims: [`${issue.key}.js`],
      ...issue,
    })),
  });
const problemsOf = (...issues) =>
  checkPlan(draftOf(...issues), { survey: null, baseline: null, issues: {}, order: [] }).join(" ");
const meets = (a, b, files = []) => overlap(patternsOf(a, indexFiles(files)), patternsOf(b, indexFiles(files)));

describe("checkPlan", () => {
  test.for([
    [[{ key: "a", dependsOn: ["a"] }], /cycle/],
    [[{ key: "a", dependsOn: ["b"] }], /"b", which is not in the plan/],
    [[{ key: "a" }, { key: "a" }], /used twice/],
    [[{ key: "a", claims: ["../x"] }], /outside the repository/],
    [[{ key: "a", claims: ["/etc/passwd"] }], /outside the repository/],
    [[{ key: "a", claims: ["{src,..}/x"] }], /outside the repository/],
    [[{ key: "a", claims: [".GIT/hooks/x"] }], /inside \.git/],
    [[{ key: "a", tools: ["read"] }], /none of its tools/],
    [[{ key: "a", outputSchema: { type: "nonsense" } }], /outputSchema/],
    [[{ key: "constructor" }, { key: "b", dependsOn: ["constructor"] }], /^$/],
  ])("%j", ([issues, problem]) => expect(problemsOf(...issues)).toMatch(problem));

  test("blank criteria are refused", () => expect(() => draftOf({ key: "a", criteria: [" "] })).toThrow());
});

describe("checkClaims", () => {
  const rulesOf = (claims, ...paths) =>
    checkClaims({
      claims,
      protectedPaths: ["deploy/**"],
      changes: paths.map((path) => ({ path, status: "modified" })),
    }).map(({ severity }) => severity);

  test.for([
    [["src"], ["src/a.js", "src/.hidden"], []],
    [["app/(shop)/[id]/**"], ["app/(shop)/[id]/page.tsx"], []],
    [["src/a.js"], ["src/a.json"], ["S2"]],
    [["src/**"], ["src/a.js", "lib/a.js"], ["S2"]],
    [["**"], ["deploy/x", "agents.md", ".github/workflows/ci.yml", "millwright.yml"], ["S1", "S1", "S1", "S1"]],
    [["deploy"], ["deploy/x"], ["S1"]],
    [["./deploy/x"], ["deploy/x"], []],
    [["package.json"], ["package.json", "package-lock.json"], []],
    [["src/**"], ["src/a.js", "package-lock.json"], ["S2"]],
  ])("claims %j and changes %j give %j", ([claims, paths, severities]) =>
    expect(rulesOf(claims, ...paths)).toEqual(severities),
  );
});

describe("overlap", () => {
  test.for([
    [["src/*.ts"], ["src/*.css"], false],
    [["src/a*"], ["src/*b"], true],
    [["**/*.py"], ["src/a.js"], false],
    [["package-lock.json"], ["package-lock.json"], false],
    [["db/migrations/1_a/**"], ["db/migrations/2_b/**"], true],
  ])("%j and %j: %j", ([a, b, expected]) => expect(meets(a, b)).toBe(expected));

  test("the repository settles whether a name is a file or a folder", () => {
    expect(meets(["Makefile"], ["**/*.c"], ["Makefile"])).toBe(false);
    expect(meets(["lib.d"], ["**/*.c"], ["lib.d/x.h"])).toBe(true);
  });

  test("claims that cover one path always overlap", () => {
    const claim = fc
      .array(fc.constantFrom("a", "b", "*", "**", "a*", "{a,b}", "*.js", "a.js"), { minLength: 1, maxLength: 3 })
      .map((parts) => parts.join("/"));
    const paths = ["", "a/", "b/", "a/a/", "a/b/", "b/a/", "ab/a/b/"].flatMap((folder) =>
      ["a.js", "b.js", "ab"].map((name) => folder + name),
    );
    assertProperty(
      fc.property(
        claim,
        claim,
        (a, b) => !paths.some((path) => claimMatcher([a])(path) && claimMatcher([b])(path)) || meets([a], [b], paths),
      ),
      { numRuns: 1_000 },
    );
  });
});

test("issues are ordered longest chain first, and a module that another issue imports is warned of", () => {
  const { issues } = draftOf(
    { key: "lone", claims: ["x.js", "lone.js"] },
    { key: "a", claims: ["x.js"] },
    { key: "b", dependsOn: ["a"] },
    { key: "c", dependsOn: ["b"] },
  );
  const schedule = schedulePlan({ issues, files: [] });
  expect(schedule).toMatchObject({ after: { lone: ["a"], a: [] }, criticalPath: ["a", "b", "c"] });
  const otherRuns = [{ title: "Other", claims: ["c.*"] }];
  expect(
    planWarnings({
      issues,
      schedule,
      files: [],
      imports: { "b.js": ["lone.js"], "c.js": ["b.js"] },
      protectedPaths: [],
      otherRuns,
    }),
  ).toEqual([
    expect.stringMatching(/"Other" claims some of the same files as c\./),
    expect.stringMatching(/^lone may change lone\.js, which b\.js in b imports/),
  ]);
});

test("claims that meet only in a manifest neither order issues nor warn", () => {
  const shared = ["package.json", "api/{Cargo.toml,Cargo.lock}", "**/go.mod", "requirements*.txt", "pom.xml"];
  const { issues } = draftOf(
    { key: "a", claims: ["a.js", ...shared] },
    { key: "b", claims: ["b.js", "api", ...shared] },
    { key: "c", claims: ["setup.py"] },
    { key: "d", claims: ["setup.py"] },
  );
  const schedule = schedulePlan({ issues, files: [] });
  expect(schedule.after).toEqual({ a: [], b: [], c: [], d: ["c"] });
  const otherRuns = [{ title: "Other", claims: shared }];
  expect(planWarnings({ issues, schedule, files: [], imports: {}, protectedPaths: [], otherRuns })).toEqual([]);
});

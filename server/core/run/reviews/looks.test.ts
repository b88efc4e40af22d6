import fc from "fast-check";
import { expect, test } from "vitest";
import { assertProperty } from "@/e2e/support/assert-property";
import { isPageFile, lookAt, screenshotsIn, withIds } from "./looks";

const taken = [
  { id: "shot-a-1", name: "/ (piece 1)", wasSent: true },
  { id: "shot-a-1", name: "/ (piece 2)", wasSent: true },
  { id: "shot-a-2", name: "/refused", wasSent: false },
];

test.each([
  ["named", [{ screenshots: ["shot-a-1: /", "shot-a-1"] }], {}, "seen", 2],
  ["named, but never sent", [{ screenshots: ["shot-a-2"] }], {}, "cannot-see", 1],
  [
    "named by a model that says it is blind",
    [{ screenshots: ["shot-a-1"] }],
    { cannotSeeImages: true },
    "cannot-see",
    2,
  ],
  ["marked, with none named", [{ visual: true }], {}, "not-looked", 0],
  ["marked, with a made-up one", [{ visual: true, screenshots: ["shot-a-10"] }], {}, "not-looked", 0],
  ["not marked", [{}], {}, "unmarked", 0],
  ["not marked, beside one of another issue that is", [{}, {}, { visual: true }], {}, "unmarked", 0],
  ["not marked, beside one of its issue that is", [{}, { visual: true }], {}, undefined, undefined],
  ["marked as not visual", [{ visual: false }], {}, undefined, undefined],
])("in a change to a page, a criterion that is %s", (_case, verdicts, more, how, count) => {
  const review = { ...more, criteria: verdicts.map((each, index) => ({ criterion: index + 1, ...each })) };
  const look = lookAt(1, { review, taken, issues: ["a", "a", "b"], changesPage: true });
  expect([look?.how, look?.screenshots.length]).toEqual([how, count]);
});

test("a change to no page raises no alarm over a missing mark", () => {
  const paths = ["app/Page.TSX", "site/a.css", "app/page.test.tsx", "test/fixtures/a.html", "src/a.ts", "README.md"];
  expect(paths.filter(isPageFile)).toEqual(["app/Page.TSX", "site/a.css"]);
  const review = { criteria: [{ criterion: 1 }] };
  expect(lookAt(1, { review, taken, issues: ["a"], changesPage: false })).toBeUndefined();
});

test("a review has just the screenshots that were taken of its commit and replied to, each with an id of its own", () => {
  const step = fc.record({
    tool: fc.constantFrom("browser", "gate_results", "read", "reply"),
    commit: fc.constantFrom("aaaaaaa1", "bbbbbbb2"),
    count: fc.nat(3),
  });
  assertProperty(
    fc.property(fc.array(step, { maxLength: 20 }), (steps) => {
      const [turns, waiting, expected] = [[], [], []];
      for (const [at, { tool, commit, count }] of steps.entries()) {
        const images = Array.from({ length: count }, (_, index) => ({ name: `${at}.${index}`, base64: "" }));
        turns.push(
          tool === "reply" ? { kind: "reply" } : { kind: "result", tool, images: withIds(images, commit, turns) },
        );
        if (tool === "reply") expected.push(...waiting.splice(0));
        else if (tool !== "read" && commit === "aaaaaaa1") waiting.push(...images.map(({ name }) => name));
      }
      const found = screenshotsIn(turns, "aaaaaaa1");
      expect(found.map(({ name }) => name)).toEqual(expected);
      expect(new Set(found.map(({ id }) => id)).size).toBe(expected.length);
    }),
  );
});

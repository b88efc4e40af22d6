import fc from "fast-check";
import { expect, test } from "vitest";
import { protectedMatcher } from "@/server/core/claims/claims";
import {
  contributingGuides,
  documentsOver,
  folderDocuments,
  folderOf,
  placesClaimed,
  withoutRepeats,
} from "./folder-documents";

const files = [
  "AGENTS.md",
  "a/b/CLAUDE.md",
  "a/b/agents.md",
  "a/b/x.ts",
  "a/CLAUDE.md",
  "a/AGENTS.md",
  "ab/AGENTS.md",
  "ab/y.py",
  "c/MISSION.md",
];
const [outer, inner] = [["a/AGENTS.md", "a/CLAUDE.md"], "a/b/CLAUDE.md"];

test.each([
  [["a/new.ts"], outer],
  [["./a/b/new/*.ts"], [...outer, inner]],
  [["a/*.ts"], outer],
  [["a/"], [...outer, inner]],
  [["**/*.py"], ["ab/AGENTS.md"]],
  [["{ab,c}/**"], ["ab/AGENTS.md"]],
  [["c/**", "a.ts"], []],
])("the claims %j lie under %j", (claims, expected) => {
  expect(documentsOver(placesClaimed(claims, files), folderDocuments(files))).toEqual(expected);
});

test("what counts as a governance document is protected, and a page of a like name is not", () => {
  const documents = ["agents.md", "Mission.md", "docs/AGENTS.md", ".a/b/CLAUDE.md"];
  const pages = ["docs/agents.md", "docs/Claude.md", "docs/mission.md", "docs/MISSION.md", "docs/MY-AGENTS.md"];
  expect([...documents, ...pages].filter(protectedMatcher([]))).toEqual(documents);
});

test("guides for contributors are found where forges look for them", () => {
  const guides = [".github/CONTRIBUTING.md", "CONTRIBUTING.rst", "docs/contributing.md"];
  expect(contributingGuides([...guides, "vendor/x/CONTRIBUTING.md"])).toEqual(guides);
});

test("a copy with other line endings, or an include alone, is a repeat", () => {
  const texts = {
    "AGENTS.md": "a\nb\n",
    "CLAUDE.md": "a\r\nb",
    "x/CLAUDE.md": "@./AGENTS.md\r\n",
    "y/CLAUDE.md": "@AGENTS.md\nMore.",
  };
  const kept = withoutRepeats(Object.entries(texts).map(([name, text]) => ({ name, text })));
  expect(kept.map(({ name }) => name)).toEqual(["AGENTS.md", "y/CLAUDE.md"]);
});

test("without repeats, each file is still under every rule, and under each once", () => {
  const folder = fc.array(fc.constantFrom("a", "b"), { minLength: 1, maxLength: 3 }).map((parts) => parts.join("/"));
  const name = fc.tuple(folder, fc.constantFrom("/AGENTS.md", "/CLAUDE.md")).map((parts) => parts.join(""));
  const property = fc.property(fc.dictionary(name, fc.constantFrom("one", "two", "three")), folder, (texts, place) => {
    const all = folderDocuments(Object.keys(texts)).map((name) => ({ name, text: texts[name] }));
    const rules = (some) =>
      some.filter(({ name }) => `${place}/`.startsWith(`${folderOf(name)}/`)).map(({ text }) => text);
    expect(rules(withoutRepeats(all))).toEqual([...new Set(rules(all))]);
  });
  fc.assert(property, { seed: 1 });
});

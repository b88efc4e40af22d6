import { readdirSync } from "node:fs";
import { renderToStaticMarkup } from "react-dom/server";
import Markdown from "react-markdown";
import { parse as parseToml } from "smol-toml";
import { expect, test } from "vitest";
import { answersSchema, STACK_NAMES } from "@/server/core/scaffold/answers";
import { checkName } from "./check-name";
import { listExampleBriefs } from "./example-briefs";
import { renderScaffold } from "./render-scaffold";

const description = 'Keeps "notes" \\ <b>&</b> {{name}} é';
const MATRIX = STACK_NAMES.flatMap((stack) => [true, false].map((mcp) => ({ stack, mcp })));

test.each(MATRIX)("$stack, mcp $mcp: it is governed, and its manifest and lockfile agree", ({ stack, mcp }) => {
  const name = stack === "python" ? "recipe-box" : "@acme/recipe-box";
  const files = renderScaffold({ stack, mcp, name, description });
  expect([...files.keys()]).toEqual(
    expect.arrayContaining(["MISSION.md", "FACTORY_RULES.md", "AGENTS.md", "millwright.yml", ".gitignore"]),
  );
  expect([...files.keys()].some((path) => path.includes("mcp"))).toBe(mcp);
  expect([...files].flat().join("\n").replaceAll("{{name}} é", "")).not.toContain("{{");
  if (stack === "python") {
    expect(parseToml(files.get("pyproject.toml")).project).toMatchObject({ name, description });
    expect(files.has("src/recipe_box/__init__.py")).toBe(true);
    return;
  }
  const manifest = JSON.parse(files.get("package.json"));
  const { packages } = JSON.parse(files.get("package-lock.json"));
  expect(manifest).toMatchObject({ name, description });
  for (const key of ["name", "bin", "dependencies", "devDependencies"])
    expect(packages[""][key], `${key}: run npm run templates:lock`).toEqual(manifest[key]);
  expect(Object.values(packages).filter(({ resolved }) => resolved)).toEqual([]);
});

test.each(["```", "<!-- a", "Reads <div> tags, *.md and *.txt", "# 1", "1. Soup", "Ends in \\"])(
  "the description %j is text in the documents",
  (text) => {
    const html = (description, path) => {
      const children = renderScaffold({ stack: "python", name: "a", mcp: false, description }).get(path);
      return renderToStaticMarkup(Markdown({ children }));
    };
    for (const path of ["README.md", "MISSION.md"])
      expect(html(text, path)).toBe(html("PLAIN", path).replace("PLAIN", renderToStaticMarkup(text)));
  },
);

test("every template has the ending that keeps npm from dropping it", () => {
  const entries = readdirSync("templates/layers", { recursive: true, withFileTypes: true });
  expect(entries.filter((entry) => entry.isFile() && !entry.name.endsWith(".mustache"))).toEqual([]);
});

test.each([
  ["typescript-library", ["", "Shop", "my shop", "../up", "a/b", "-x", ".x", 'a"b', "é"], /cannot name/],
  ["typescript-web", ["fs", "node_modules", "vite", "zod", "@types/node"], /already uses/],
  ["typescript-fullstack", ["hono", "postgres"], /already uses/],
  ["python", ["1up", "a.b", "a--b", "@a/b", "shop-"], /cannot name/],
  ["python", ["json", "class", "pytest", "mcp", "typing-extensions", "tests", "dist"], /already uses/],
  ["python", ["a".repeat(51)], /over 50/],
])("%s refuses the names %j", (stack, names, message) => {
  for (const name of names) expect(() => checkName({ stack, name }), name).toThrow(message);
});

test("a name that one language has taken is free in the other", () => {
  expect(() => checkName({ stack: "typescript-library", name: "json" })).not.toThrow();
  expect(() => checkName({ stack: "python", name: "vite" })).not.toThrow();
});

test("a description is one line", () => {
  expect(answersSchema.safeParse({ stack: "python", name: "a", description: "a\nb" }).error?.message).toContain(
    "one line",
  );
});

test("the example briefs grow", () => {
  const [note, box, calculator] = listExampleBriefs().map(({ text }) => text.length);
  expect(note).toBeLessThan(box);
  expect(box).toBeLessThan(calculator);
});

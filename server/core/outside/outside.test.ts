import Ajv from "ajv/dist/2020";
import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { assertProperty } from "@/e2e/support/assert-property";
import { offerTools } from "./offer-tools";
import { docsHostSchema, mcpServerSchema } from "./outside-settings";
import { portableSchema } from "./portable-schema";
import { sharingWarning, withMcpUses } from "./shared-servers";
import { splitPages } from "./split-pages";

const ajv = new Ajv({ strict: false });

test("tools get names that providers take, that no other tool has, in an order of their own", () => {
  const name = fc.oneof(
    fc.constantFrom("a", "b_a", "b-a", "b.a", "submit_work", ""),
    fc.string({ unit: "binary" }),
    fc.string({ minLength: 50 }),
  );
  const server = fc.record({
    name: fc.constantFrom("a", "a-b", "a--b"),
    listed: fc.uniqueArray(name).map((all) => all.map((name) => ({ name }))),
  });
  assertProperty(
    fc.property(fc.uniqueArray(server, { selector: ({ name }) => name }), (servers) => {
      const { tools, leftOut } = offerTools(servers);
      const names = tools.map(({ name }) => name);
      for (const each of names) expect(`mcp__millwright__${each}`).toMatch(/^mcp__millwright__mcp_\w{1,43}$/);
      expect(new Set(names).size).toBe(servers.flatMap(({ listed }) => listed).length);
      const reversed = servers.toReversed().map((each) => ({ ...each, listed: each.listed.toReversed() }));
      expect(offerTools(reversed)).toEqual({ tools, leftOut });
    }),
  );
});

test("a tool that is not chosen is not offered, and one that cannot be offered is named with the reason", () => {
  const many = Array.from({ length: 81 }, (_, index) => ({ name: `t${100 + index}` }));
  const listed = [
    { name: "get-issue" },
    { name: "delete" },
    { name: "odd", inputSchema: { properties: { "a b": {} } } },
    { name: "wide", inputSchema: { properties: { a: { enum: ["x".repeat(20_000)] } } } },
  ];
  const chosen = offerTools([{ name: "my-tracker", tools: ["get-issue", "gone", "odd", "wide"], listed }]);
  expect(chosen.tools).toMatchObject([{ name: "mcp_my_tracker_get_issue", original: "get-issue" }]);
  expect(chosen.leftOut.map(({ original }) => original)).toEqual(["gone", "odd", "wide"]);
  expect(offerTools([{ name: "a", listed: many }]).leftOut).toMatchObject([{ original: "t180" }]);
});

test("whatever a server gives as a schema becomes a valid one, with a plain object at the top", () => {
  const keys =
    "type properties items required anyOf oneOf allOf $ref enum const default description additionalProperties minimum __proto__";
  const { schema } = fc.letrec((tie) => ({
    schema: fc.dictionary(fc.constantFrom(...keys.split(" ")), tie("value"), { maxKeys: 5 }),
    value: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom("object", "array", "any", "#", "#/items", "#/type/0", "type", true, 1, null),
      tie("schema"),
      fc.array(tie("value"), { maxLength: 3 }),
    ),
  }));
  assertProperty(
    fc.property(schema, (given) => {
      const made = portableSchema(given);
      expect(ajv.validateSchema(made), JSON.stringify(ajv.errors)).toBe(true);
      expect(Object.keys(made).filter((key) => key !== "required")).toEqual(["type", "properties"]);
    }),
  );
});

test("a schema keeps its meaning through references, unions and recursion", () => {
  const node = z.object({
    pattern: z.string().max(5).describe("A glob"),
    get children() {
      return z.array(node).optional();
    },
  });
  const union = z.union([
    z.object({ kind: z.literal("a"), root: node }),
    z.object({ kind: z.literal("b"), pair: z.tuple([z.string(), z.int()]) }),
  ]);
  for (const target of ["draft-7", "draft-2020-12"]) {
    const made = portableSchema(z.toJSONSchema(union, { target, reused: "ref" }));
    expect(made).toMatchObject({
      required: ["kind"],
      properties: { root: { properties: { pattern: { description: "A glob (maxLength: 5)" } } } },
    });
    const fits = ajv.compile(made);
    const good = [
      { kind: "a", root: { pattern: "*", children: [{ pattern: "*" }] } },
      { kind: "b", pair: ["x", 1] },
    ];
    expect([...good, { kind: "c" }, { kind: "a", root: {} }].map((each) => fits(each))).toEqual([
      true,
      true,
      false,
      false,
    ]);
  }
});

test("references that multiply give a schema of bounded size", () => {
  const level = (depth) => ({ anyOf: Array(20).fill({ $ref: `#/$defs/${depth + 1}` }) });
  const bomb = { properties: { a: level(0) }, $defs: Array.from({ length: 20 }, (_, depth) => level(depth)) };
  expect(JSON.stringify(portableSchema(bomb)).length).toBeLessThan(20_000);
  const wide = { properties: { a: { anyOf: Array(400).fill({ $ref: "#/b" }) } }, b: { enum: ["x".repeat(50_000)] } };
  expect(JSON.stringify(portableSchema(wide)).length).toBeLessThan(200_000);
});

test("pages lose nothing, fit their size and split no character", () => {
  const text = fc.string({ unit: fc.constantFrom("a", "\n", "😀"), maxLength: 200, size: "max" });
  assertProperty(
    fc.property(text, fc.integer({ min: 4, max: 30 }), (whole, size) => {
      const pages = splitPages(whole, size);
      expect(pages.join("")).toBe(whole);
      expect(pages.filter((page) => page.length > size || !page.isWellFormed())).toEqual([]);
    }),
  );
  expect(splitPages("one two\n\nx\nthree", 12)).toEqual(["one two\n\n", "x\nthree"]);
});

test("hosts and servers are taken as people write them, and mistakes are named", () => {
  const hosts = [" HTTPS://Docs.Python.org/ ", "*.readthedocs.io", "wiki:8080", "bücher.example"];
  expect(hosts.map((host) => docsHostSchema.parse(host))).toEqual([
    "docs.python.org",
    "*.readthedocs.io",
    "wiki:8080",
    "xn--bcher-kva.example",
  ]);
  for (const host of ["*", "*.com", "a.*.com", "github.com/acme", "me@a.com", "a b", ""])
    expect(docsHostSchema.safeParse(host).error?.message, host).toContain("whole host");
  const problem = (fields) => mcpServerSchema.safeParse({ name: "a", roles: [], ...fields }).error?.message;
  const url = "https://mcp.example.com/mcp?read_only=true";
  expect(problem({ url })).toBeUndefined();
  expect(problem({ url, command: "x" })).toContain("either an address or a command");
  expect(problem({ url: `${url}&apiKey=1` })).toContain("Take the key out");
  expect(problem({ url: "mcp.example.com" })).toContain("starts with http");
  expect(problem({ url, header: "Host" })).toContain("cannot carry");
  expect(problem({ url, name: "Millwright" })).toContain("Millwright's own");
});

test("sharing is by origin, between a judge and those it is kept from, and never for a command", () => {
  const at = (name, url, ...roles) => ({ name, url, roles });
  const notes = at("notes", "https://a.example/write", "coder");
  expect(sharingWarning([notes, at("search", "https://a.example/read", "reviewer")], "notes")).toContain(
    'same origin as the MCP server "search", can store text, words from the coder can reach the reviewer',
  );
  expect(sharingWarning([notes, at("search", "https://b.example/", "reviewer")], "notes")).toBeNull();
  expect(sharingWarning([at("notes", notes.url, "coder", "planner")], "notes")).toBeNull();
  expect(sharingWarning([at("notes", undefined, "coder", "reviewer")], "notes")).toBeNull();
});

test("the evidence warns only once an author has called what a judge had", () => {
  const use = (role, how) => ({ role, how, server: "notes", origin: "https://a.example" });
  const evidenceAfter = (...uses) => withMcpUses({ notChecked: [], pointers: [] }, uses);
  const offered = [use("coder", "offered"), use("reviewer", "offered")];
  expect(evidenceAfter(...offered)).toEqual({ notChecked: [], pointers: [] });
  expect(evidenceAfter(use("coder", "called"), use("reviewer", "unavailable")).pointers).toEqual([]);
  expect(evidenceAfter(...offered, use("reviewer", "called"))).toEqual({
    notChecked: [expect.stringContaining("does not control")],
    pointers: [],
  });
  expect(evidenceAfter(...offered, use("coder", "called")).pointers).toMatchObject([{ level: "look" }]);
});

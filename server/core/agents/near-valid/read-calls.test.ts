import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { readArguments, readCalls } from "./read-calls";

const SCHEMAS = {
  write: z.object({ path: z.string(), content: z.string() }),
  edit: z.object({ path: z.string(), oldText: z.string().nullish(), newText: z.string().nullish() }),
  submit_plan: z.object({
    summary: z.string(),
    isSmall: z.boolean().optional(),
    issues: z.array(
      z.object({
        claims: z.array(z.string()),
        line: z.int().nullish(),
        severity: z.enum(["S1", "S2"]).optional(),
      }),
    ),
  }),
  give_up: z.object({ reason: z.string() }),
  fetch: z.looseObject({ path: z.string().optional(), id: z.union([z.string(), z.number()]).optional() }),
};
const tools = Object.entries(SCHEMAS).map(([name, schema]) => ({
  name,
  description: "",
  inputSchema: z.toJSONSchema(schema, { io: "input" }),
}));
tools.push({ name: "query", description: "", inputSchema: { type: "object" } });
const offered = { tools, endings: ["submit_plan", "give_up"] };
const callPart = (tool, input) => ({ type: "call", id: "1", tool, input });
const read = (tool, input) => readCalls({ parts: [callPart(tool, input)] }, offered)[0];
const readText = (text, more = {}) => readCalls({ parts: [{ type: "text", text }], ...more }, { ...offered, ...more });

const file = { path: "a.ts", content: '  if (a) {\n  b("[1,]");\n}\n' };
const json = JSON.stringify(file);
const planOf = (issue = {}, rest = {}) => ({ summary: "S", issues: [{ claims: ["a"], ...issue }], ...rest });

describe("a call", () => {
  test.each([
    ["a list as a string", { summary: "S", issues: '[{"claims": "[\\"a\\"]"}]' }, planOf()],
    ["one item for a list", { summary: "S", issues: { claims: "a" } }, planOf()],
    ["a number and a boolean", planOf({ line: "12" }, { isSmall: "True" }), planOf({ line: 12 }, { isSmall: true })],
    ["null for an optional field", planOf({ severity: null }, { isSmall: null }), planOf()],
    ["an enum's case", planOf({ severity: "s2" }), planOf({ severity: "S2" })],
    ["snake case", planOf({}, { is_small: false }), planOf({}, { isSmall: false })],
  ])("is read with %s", (_, given, meant) => {
    const written = `submit_plan ${JSON.stringify(given)}`;
    expect(read("submit_plan", given)).toEqual({ ...callPart("submit_plan", meant), written });
  });

  test.each([
    { file_path: file.path, contents: file.content },
    { arguments: file },
    { name: "write", parameters: json },
    [file],
    json,
    JSON.stringify(json),
    `\`\`\`json\n${json}\n\`\`\``,
    json.replace(/}$/, ",\n}"),
    json.replaceAll("\\n", "\n"),
  ])("keeps a file's content, given as %j", (given) => {
    expect(read("write", given).input).toEqual(file);
  });

  test.each(["functions.edit", "Edit", "default_api:edit", "edit<|channel|>commentary"])("may be named %s", (name) => {
    const { tool, input } = read(name, { file_path: "a", old_string: "1", new_str: "null" });
    expect([tool, input]).toEqual(["edit", { path: "a", oldText: "1", newText: "null" }]);
  });

  test.each([
    ["JSON that was cut off", "write", json.slice(0, -1)],
    ["a list that was cut off", "submit_plan", planOf({ claims: '["a", "b' })],
    ["names that may be several", "submit_plan", planOf({ claims: "a.ts, b.ts" })],
    ["a fraction for a whole number", "submit_plan", planOf({ line: "1.5" })],
    ["content that is not text", "write", { path: "a.json", content: { a: 1 } }],
    ["raw and escaped line breaks together", "write", '{"path": "a", "content": "print(\'a\\n\')\nb"}'],
    ["a raw line break beside a backslash", "write", '{"path": "a", "content": "cd C:\\temp\\bin\nls"}'],
    ["a folder for a file", "write", { directory: "src", name: "a.ts", content: "" }],
    ["a field named as a wrapper, of a tool that lists no fields", "query", { params: { id: 1 } }],
    ["two names for one field", "write", { file: "a", filename: "b", content: "" }],
    ["a tool that takes any field", "fetch", { file: "a", id: "12" }],
    ["an unknown tool", "writer", json],
  ])("is left alone with %s", (_, tool, input) => {
    expect(read(tool, input)).toEqual(callPart(tool, input));
  });

  test("of an agent with tools of its own keeps its name", () => {
    const parts = readArguments([callPart("Write", json), callPart("write", json)], tools);
    expect(parts).toMatchObject([callPart("Write", json), callPart("write", file)]);
  });

  const text = fc.oneof(fc.string(), fc.json(), fc.constantFrom("null", "true", "12", "s1", "```json\n{}\n```"));
  const issue = fc.record(
    { claims: fc.array(text), line: fc.option(fc.integer()), severity: fc.constantFrom("S1", "S2") },
    { requiredKeys: ["claims"] },
  );
  const valid = fc.oneof(
    fc.tuple(fc.constant("write"), fc.record({ path: text, content: text })),
    fc.tuple(fc.constant("edit"), fc.record({ path: text, oldText: fc.option(text) }, { requiredKeys: ["path"] })),
    fc.tuple(fc.constant("submit_plan"), fc.record({ summary: text, issues: fc.array(issue, { maxLength: 3 }) })),
  );

  test("that is valid is never changed, is the same when encoded, and is not read when cut short", () => {
    const property = fc.property(valid, fc.nat(), ([tool, generated], cut) => {
      const whole = JSON.stringify(generated);
      const part = callPart(tool, JSON.parse(whole));
      expect(readCalls({ parts: [part] }, offered)[0]).toBe(part);
      expect(read(tool, whole).input).toEqual(part.input);
      expect(read(tool, whole.slice(0, cut % whole.length)).input).toBe(whole.slice(0, cut % whole.length));
    });
    fc.assert(property, { seed: 17, numRuns: 200 });
  });
});

describe("a reply of text", () => {
  const call = `{"name": "write", "arguments": ${json}}`;
  const qwen = `<function=write>\n<parameter=path>\na.ts\n</parameter>\n<parameter=content>\n${file.content}\n</parameter>\n</function>`;

  test.each([
    call,
    `<think>Hm.</think>\n<tool_call>\n${call}\n</tool_call>`,
    `\`\`\`json\n${call}\n\`\`\``,
    `<tool_call>\n${qwen}\n</tool_call>`,
    `<function=write>${json}</function>`,
    `<function_calls><invoke name="write"><parameter name="path">a.ts</parameter><parameter name="content">${file.content}</parameter></invoke></function_calls>`,
    `<tool_call>write\n<arg_key>path</arg_key><arg_value>a.ts</arg_value><arg_key>content</arg_key><arg_value>${file.content}</arg_value></tool_call>`,
    `[TOOL_CALLS][${call}]`,
    `[TOOL_CALLS]write[ARGS]${json}`,
    `<|python_tag|>{"name": "write", "parameters": ${json}}`,
    `write(${json})`,
  ])("is a call if it is nothing else: %j", (text) => {
    expect(readText(text)).toEqual([{ type: "call", id: "", tool: "write", input: file, written: text }]);
    for (const other of [`I would send ${text}`, `${text}\nShall I?`, text.slice(0, -2)]) {
      expect(readText(other)).toEqual([{ type: "text", text: other }]);
    }
  });

  test("may hold several calls, and is read whole or not at all", () => {
    const block = `<tool_call>${call}</tool_call>\n`;
    expect(readText(block + block).map(({ tool }) => tool)).toEqual(["write", "write"]);
    expect(readText(block + block.replace("write", "other"))).toMatchObject([{ type: "text" }]);
    expect(readText(block, { truncated: true })).toMatchObject([{ type: "text" }]);
  });

  test("is an ending if it is that ending's JSON alone", () => {
    expect(readText(JSON.stringify(planOf()))).toMatchObject([{ tool: "submit_plan", input: planOf() }]);
    for (const text of [json, "{}", '{"reason": "x", "more": 1}', '{"summary": "S"}']) {
      expect(readText(text)).toEqual([{ type: "text", text }]);
    }
  });

  test("stays an answer where JSON may be one", () => {
    expect(readText(call, { takesAnswer: true })).toMatchObject([{ type: "text" }]);
    expect(readText(qwen, { takesAnswer: true })).toMatchObject([{ type: "call" }]);
  });
});

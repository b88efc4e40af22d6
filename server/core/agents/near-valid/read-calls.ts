import { isDeepStrictEqual } from "node:util";
import { isFields } from "@/server/core/edit/plain-values";
import { type DescribedTool, type ReplyTurn, type ToolCall, textOf } from "../turn";
import { callsInText, type WrittenCall } from "./calls-in-text";
import { fitArguments, hasShape, plainName, type Shape, theOnly } from "./fit-schema";
import { parseLooseJson } from "./loose-json";

type Parts = ReplyTurn["parts"];

export interface Offered {
  tools: readonly DescribedTool[];
  /** The tools that end the work. */
  endings?: readonly string[];
  /** A reply without a call is the work's answer, and that may well be JSON. */
  takesAnswer?: boolean;
}

/** `functions.read`, `default_api:read`, and the marks of a channel that some templates leave after a name. */
const AROUND_NAME = /^(?:functions?|tools?|default_api)[.:/]|<\|.*$/gi;
const THOUGHT = /^\s*<think>[\s\S]*?<\/think>/;

function toolNamed(name: string, tools: Offered["tools"]): DescribedTool | undefined {
  const wanted = plainName(name.trim().replace(AROUND_NAME, ""));
  return tools.find((tool) => tool.name === name) ?? theOnly(tools.filter((tool) => plainName(tool.name) === wanted));
}

function inputFor({ name, inputSchema }: DescribedTool, input: unknown): unknown {
  return fitArguments(input, { name, schema: inputSchema });
}

function readAs<Call extends ToolCall>(tool: DescribedTool | undefined, call: Call): Call {
  const input = tool && inputFor(tool, call.input);
  if (!tool || (tool.name === call.tool && isDeepStrictEqual(input, call.input))) return call;
  const written = `${call.tool} ${typeof call.input === "string" ? call.input : JSON.stringify(call.input)}`;
  return { ...call, tool: tool.name, input, written };
}

/** For an agent with tools of its own, whose `Read` is not our `read`: only the arguments of our tools are read. */
export function readArguments(parts: Parts, tools: Offered["tools"]): Parts {
  const toolOf = (call: ToolCall): DescribedTool | undefined => tools.find(({ name }) => name === call.tool);
  return parts.map((part) => (part.type === "call" ? readAs(toolOf(part), part) : part));
}

/** JSON alone is an ending's if it has all the fields that the ending needs, and no others. */
function endingIn(text: string, { tools, endings = [] }: Offered): WrittenCall[] | undefined {
  const value = parseLooseJson(text);
  if (!isFields(value) || Object.keys(value).length === 0) return undefined;
  const fitting = tools.filter((tool) => {
    const { properties = {}, required = [] }: Shape = tool.inputSchema;
    const fields = endings.includes(tool.name) && inputFor(tool, value);
    if (!isFields(fields) || !required.every((name) => name in fields)) return false;
    return Object.entries(fields).every(
      ([name, field]) => Object.hasOwn(properties, name) && hasShape(field, properties[name] ?? {}),
    );
  });
  const tool = theOnly(fitting);
  return tool && [{ tool: tool.name, input: value }];
}

function writtenCalls(written: string, offered: Offered): Parts | undefined {
  const text = written.replace(THOUGHT, "").trim();
  if (offered.takesAnswer && !/^(<|\[TOOL_CALLS\])/.test(text)) return undefined;
  const calls = callsInText(text) ?? endingIn(text, offered);
  if (!calls?.every(({ tool }) => toolNamed(tool, offered.tools))) return undefined;
  return calls.map((call, index) => {
    const { tool, input } = readAs(toolNamed(call.tool, offered.tools), { ...call, id: "" });
    return { type: "call", id: "", tool, input, ...(index === 0 && { written }) };
  });
}

/**
 * A reply's parts, with each near-valid call as it was surely meant. A valid call is never changed, and nor is one
 * whose meaning is in doubt, which goes back to the model. A call that was written as text has no id yet.
 */
export function readCalls({ parts, truncated }: Pick<ReplyTurn, "parts" | "truncated">, offered: Offered): Parts {
  if (parts.some(({ type }) => type === "call")) {
    return parts.map((part) => (part.type === "call" ? readAs(toolNamed(part.tool, offered.tools), part) : part));
  }
  const calls = truncated || offered.tools.length === 0 ? undefined : writtenCalls(textOf({ parts }), offered);
  return calls ? [...parts.filter(({ type }) => type === "reasoning"), ...calls] : parts;
}

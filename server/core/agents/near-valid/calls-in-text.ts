import { isFields } from "@/server/core/edit/plain-values";
import { parseLooseJson } from "./loose-json";

export interface WrittenCall {
  tool: string;
  input: unknown;
}

type Reader = (text: string) => WrittenCall[] | null;

/** The matches of a sticky pattern, if they follow one another to the end of the text. */
function allOf(text: string, pattern: RegExp): RegExpExecArray[] | null {
  const matches = [...text.matchAll(pattern)];
  const length = matches.reduce((sum, [whole]) => sum + whole.length, 0);
  return text.slice(length).trim() === "" ? matches : null;
}

function every(calls: (WrittenCall[] | null)[] | undefined): WrittenCall[] | null {
  return calls?.length && calls.every((each) => each !== null) ? calls.flat() : null;
}

/** Qwen's, Claude's and GLM's ways to write arguments. */
function taggedArguments(text: string): unknown {
  const pairs =
    // This template puts each value on lines of its own.
    allOf(text, /\s*<parameter=([\w-]+)>\n?([\s\S]*?)\n?<\/parameter>/gy) ??
    allOf(text, /\s*<parameter name="([\w-]+)">([\s\S]*?)<\/parameter>/gy) ??
    allOf(text, /\s*<arg_key>([\w-]+)<\/arg_key>\s*<arg_value>([\s\S]*?)<\/arg_value>/gy);
  // A value that holds another argument's tag has lost its own end.
  if (!pairs || pairs.some(([, , value = ""]) => /<parameter[= ]|<arg_key>/.test(value))) return undefined;
  const fields = Object.fromEntries(pairs.map(([, name, value]) => [name, value]));
  return Object.keys(fields).length === pairs.length ? fields : undefined;
}

/** Each of the pattern's matches has a tool's name, then its arguments. */
function named(pattern: RegExp): Reader {
  return (text) =>
    every(
      allOf(text, pattern)?.map(([, tool = "", body = ""]) => {
        const input = taggedArguments(body) ?? parseLooseJson(body);
        return isFields(input) ? [{ tool, input }] : null;
      }),
    );
}

function jsonCall(value: unknown): WrittenCall[] | null {
  if (!isFields(value)) return null;
  const call = isFields(value.function) ? value.function : value;
  const tool = call.name ?? call.tool ?? call.function;
  const input = call.arguments ?? call.parameters ?? call.input ?? call.args;
  // With a description it is a tool's definition, which a model may repeat.
  return typeof tool === "string" && input !== undefined && !call.description ? [{ tool, input }] : null;
}

const inJson: Reader = (text) => {
  const value = parseLooseJson(text.replace(/^(\[TOOL_CALLS\]|<\|python_tag\|>|<\|tool_call\|>)/, ""));
  return every([isFields(value) && value.tool_calls ? value.tool_calls : value].flat().map(jsonCall));
};

const BARE: Reader[] = [
  inJson,
  named(/\s*<function=([\w.-]+)>([\s\S]*?)<\/function>/gy),
  named(/\s*<invoke name="([\w.-]+)">([\s\S]*?)<\/invoke>/gy),
  named(/\[TOOL_CALLS\]([\w.-]+)(?:\[ARGS\]|(?=\{))([\s\S]+?)(?=\[TOOL_CALLS\]|$)/gy),
  named(/^([\w.-]+)\s*(<arg_key>[\s\S]*)/gy),
  named(/^([\w.-]+)\((\{[\s\S]*\})\);?$/gy),
];

const bare: Reader = (text) => BARE.reduce<WrittenCall[] | null>((calls, read) => calls ?? read(text.trim()), null);

/** The calls that a text consists of, in the forms of the common chat templates. Null if it holds anything else. */
export function callsInText(text: string): WrittenCall[] | null {
  const blocks = allOf(text, /\s*<(tool_calls?|function_calls?|tool_use|tools)>([\s\S]*?)<\/\1>/gy);
  return blocks ? every(blocks.map(([, , body = ""]) => bare(body))) : bare(text);
}

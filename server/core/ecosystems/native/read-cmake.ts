/** One command of a CMake file. */
export interface CmakeCall {
  /** In lower case, since CMake ignores a command's case. */
  name: string;
  /** Without their quotes. */
  args: string[];
}

/** A comment, a quoted argument, a bracket or a word. A comment or a quote that is left open runs to the end. */
const TOKEN = /#\[(=*)\[[\s\S]*?(?:\]\1\]|$)|#.*|"(?:[^"\\]|\\[\s\S])*"?|[()]|[^\s()"#]+/g;
const MAX_CHARACTERS = 500_000;

export function readCmake(text = ""): CmakeCall[] {
  const calls: CmakeCall[] = [];
  let depth = 0;
  let previous = "";
  for (const [token] of text.slice(0, MAX_CHARACTERS).matchAll(TOKEN)) {
    if (token.startsWith("#")) continue;
    if (token === "(") {
      if (depth++ === 0) calls.push({ name: previous.toLowerCase(), args: [] });
    } else if (token === ")") depth = Math.max(depth - 1, 0);
    else if (depth > 0) calls.at(-1)?.args.push(token.replace(/^"|"$/g, ""));
    previous = token;
  }
  return calls;
}

export function argumentsOf(calls: CmakeCall[], name: RegExp): string[][] {
  return calls.filter((call) => name.test(call.name)).map(({ args }) => args);
}

export function minimumVersion(calls: CmakeCall[]): number[] {
  const version = argumentsOf(calls, /^cmake_minimum_required$/)[0]?.[1] ?? "";
  return /^(\d+)\.(\d+)/.exec(version)?.slice(1).map(Number) ?? [];
}

import type { NapiConfig } from "@ast-grep/napi";

/** An ast-grep rule. It may capture one node as `$NAME`. */
export type SyntaxQuery = NapiConfig["rule"];

/** A node that a query found. */
export interface Found {
  text: string;
  /** What `$NAME` captured, without its quotes; empty if nothing. */
  name: string;
}

export function ofKind(...kinds: string[]): SyntaxQuery {
  return { any: kinds.map((kind) => ({ kind })) };
}

/** A function of this kind, with its name captured. */
export function namedFunction(kind: string): SyntaxQuery {
  return { kind, has: { field: "name", pattern: "$NAME" } };
}

/** A call whose callee matches `callee`, and whose arguments match `args`. Its first argument is captured. */
export function callOf(callee: RegExp, first: SyntaxQuery, args: SyntaxQuery[] = []): SyntaxQuery {
  const captured = { has: { nthChild: 1, pattern: "$NAME", all: [first] } };
  return {
    kind: "call_expression",
    all: [
      { has: { field: "function", regex: callee.source } },
      { has: { field: "arguments", all: [captured, ...args] } },
    ],
  };
}

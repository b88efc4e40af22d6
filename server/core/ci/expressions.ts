import { asObject } from "@/server/core/ecosystems/read-config";
import { SECRET_VALUE, UNKNOWN_VALUE } from "./ci-job";

/** What an expression can name. A name that a context lacks is unknown, except in those that are known whole. */
export type Contexts = Record<string, unknown>;

const UNKNOWN = Symbol("unknown");
const KNOWN_WHOLE = /^(matrix|inputs)$/;
const TOKEN = /'(?:[^']|'')*'|[\w-]+|&&|\|\||[=!<>]=|\S/g;
const EMBEDDED = /\$\{\{(.{0,2000}?)\}\}/gs;
const MAX_TOKENS = 500;
const LITERALS = new Map<string, unknown>([
  ["true", true],
  ["false", false],
  ["null", null],
]);

const textOf = (value: unknown): string =>
  typeof value === "object" && value ? JSON.stringify(value) : String(value ?? "");
const folded = (value: unknown): string => textOf(value).toLowerCase();
/** Files are read with every value as text. */
const isTrue = (value: unknown): boolean => Boolean(value) && value !== "false";

const FUNCTIONS = new Map<string, (...args: unknown[]) => unknown>(
  Object.entries({
    always: () => true,
    success: () => true,
    failure: () => false,
    cancelled: () => false,
    contains: (whole, part) => (Array.isArray(whole) ? whole.map(folded) : folded(whole)).includes(folded(part)),
    startswith: (whole, part) => folded(whole).startsWith(folded(part)),
    endswith: (whole, part) => folded(whole).endsWith(folded(part)),
    fromjson: (text) => JSON.parse(textOf(text)),
    format: (text, ...values) => textOf(text).replace(/\{(\d+)\}/g, (_, at) => textOf(values[Number(at)])),
  } satisfies Record<string, (...args: unknown[]) => unknown>),
);

/** The value of an expression of GitHub Actions, as far as it can be told without running anything. */
function evaluate(expression: string, contexts: Contexts): unknown {
  const tokens = expression.replace(/\b\d+\.\d+\b(?=(?:[^']*'[^']*')*[^']*$)/g, "'$&'").match(TOKEN) ?? [];
  let at = 0;
  const take = (token: string): boolean => tokens[at] === token && ++at > 0;
  const either = (): unknown => {
    let value = both();
    while (take("||")) {
      const other = both();
      if (value !== UNKNOWN && !isTrue(value)) value = other;
    }
    return value;
  };
  const both = (): unknown => {
    let value = comparison();
    while (take("&&")) {
      const other = comparison();
      if (value === UNKNOWN ? other !== UNKNOWN && !isTrue(other) : isTrue(value)) value = other;
    }
    return value;
  };
  const comparison = (): unknown => {
    const left = operand();
    if (!/^([=!]=|[<>]=?)$/.test(tokens[at] ?? "")) return left;
    const operator = tokens[at++];
    const right = operand();
    if (left === UNKNOWN || right === UNKNOWN || /[<>]/.test(operator ?? "")) return UNKNOWN;
    const isSame = folded(left) === folded(right) || (!isTrue(left) && !isTrue(right));
    return isSame === (operator === "==");
  };
  const operand = (): unknown => {
    if (take("!")) {
      const value = operand();
      return value === UNKNOWN ? UNKNOWN : !isTrue(value);
    }
    const name = tokens[at] ?? "";
    let value = primary();
    for (let bracket = take("["); bracket || take("."); bracket = take("[")) {
      const key = bracket ? either() : tokens[at++];
      if (bracket) take("]");
      if (value === UNKNOWN || key === UNKNOWN) value = UNKNOWN;
      else {
        const entry = Object.entries(asObject(value)).find(([each]) => each.toLowerCase() === folded(key));
        value = entry ? entry[1] : KNOWN_WHOLE.test(name) ? null : UNKNOWN;
      }
    }
    return typeof value === "string" && value.includes("${") ? UNKNOWN : value;
  };
  const primary = (): unknown => {
    const token = tokens[at++] ?? "";
    if (token === "(") return [either(), take(")")][0];
    if (token.startsWith("'")) return token.slice(1, -1).replaceAll("''", "'");
    if (/^\d/.test(token)) return token;
    if (LITERALS.has(token)) return LITERALS.get(token);
    if (!take("(")) return Object.hasOwn(contexts, token) ? (contexts[token] ?? UNKNOWN) : UNKNOWN;
    const args: unknown[] = [];
    while (at < tokens.length && !take(")")) if (!take(",")) args.push(either());
    const call = FUNCTIONS.get(token.toLowerCase());
    return call && !args.includes(UNKNOWN) ? call(...args) : UNKNOWN;
  };
  if (tokens.length > MAX_TOKENS) return UNKNOWN;
  try {
    const value = either();
    return at === tokens.length ? value : UNKNOWN;
  } catch {
    // `fromJSON` was given something else.
    return UNKNOWN;
  }
}

/** A text with its `${{ }}` filled in. */
export function fillIn(text: string, contexts: Contexts): string {
  return text.replace(EMBEDDED, (_, expression: string) => {
    const value = evaluate(expression, contexts);
    if (value !== UNKNOWN) return textOf(value);
    return /\bsecrets\b|github\.token/.test(expression) ? SECRET_VALUE : UNKNOWN_VALUE;
  });
}

/** What a text that is one expression stands for, such as a list. Any other value is returned as it is. */
export function resolveValue(value: unknown, contexts: Contexts): unknown {
  const expression = typeof value === "string" ? /^\$\{\{([^}]*)\}\}$/.exec(value.trim())?.[1] : undefined;
  const found = expression === undefined ? value : evaluate(expression, contexts);
  return found === UNKNOWN ? UNKNOWN_VALUE : found;
}

/** Whether a condition holds. Null where that is unknown. */
export function holds(condition: string, contexts: Contexts): boolean | null {
  const value = evaluate(condition.slice(0, 2_000).replace(/\$\{\{|\}\}/g, " "), contexts);
  return value === UNKNOWN ? null : isTrue(value);
}

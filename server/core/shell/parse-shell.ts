import type { SgNode } from "@ast-grep/napi";
import { parseBash } from "@/server/core/syntax/parse-bash";
import type { Word } from "./words";

export interface SimpleCommand {
  /** Keywords such as `if` and assignments are among them. Redirections are not. */
  words: Word[];
  /** The `|` and the command after it, if its output is piped. */
  pipe: Word[];
  /** Its standard output goes to a file. */
  redirected: boolean;
  /** What stands between it and the next command, such as `&&`. */
  operators: string[];
}

interface ParsedShell {
  /** In the order of the text. Where it is not plain, they are a guess. */
  commands: SimpleCommand[];
  /** The whole text was understood, and holds only commands, lists, groups, conditions and loops. */
  isPlain: boolean;
  /** Standard output is sent elsewhere for a whole group, loop or script. */
  redirectsMany: boolean;
  /** The files that any output is redirected to, without their quotes. */
  outputFiles: string[];
}

interface Token {
  kind: "word" | "operator" | "redirection" | "comment";
  start: number;
  end: number;
}

const PLAIN_PARTS =
  /^(program|list|pipeline|subshell|do_group|variable_assignments|((negated|declaration|unset|test)_)?command|(redirected|compound|if|for|while)_statement|(elif|else)_clause|\w+_expression|file_redirect)$/;
/** In these, a word after an operator need not be a program. */
const INTRICATE_PARTS = /^(ERROR|function_definition|case_statement|case_item|c_style_for_statement)$/;
const OPERATOR = /^(&&|\|[|&]?|;+&?|[&()])$/;
const REDIRECTION = /^(\d+|&)?[<>][<>&|]*/;
/** Arrays, arithmetic and process substitution, and what the grammar takes for one word though the shell does not. */
const INTRICATE_WORD = /^(\(\(|[<>]\(|[\w[\]+]+=\()|^[^"'`$\\]*\s|`\s+`/;

/** `forParser` is the text with whatever is not shell blanked out, at the same length. */
export function parseShell(text: string, script: string | null = null, forParser = text): ParsedShell {
  const { root, isWhole } = parseBash(forParser);
  const { tokens, isPlain } = tokensOf(root, forParser);
  const commands: SimpleCommand[] = [];
  let command: SimpleCommand = { words: [], pipe: [], redirected: false, operators: [] };
  let pipe: Word[] = [];
  let redirectsMany = false;
  const outputFiles: string[] = [];
  for (const { kind, start, end } of tokens) {
    const raw = text.slice(start, end);
    const word = { raw, value: raw.replace(/"((?:[^"\\]|\\.)*)"|'([^']*)'|\\(.)/g, "$1$2$3"), script, start };
    const isPipe = kind === "operator" && /^\|&?$/.test(raw);
    const isToFile = kind === "redirection" && /^[1&]?>/.test(raw);
    const endsMany =
      /^(\}|done|fi|exec)$/.test(command.words.at(-1)?.raw ?? "") ||
      (command.words.length === 0 && pipe[0]?.raw === ")");
    redirectsMany ||= endsMany && (isPipe || isToFile);
    command.redirected ||= isToFile;
    if (kind === "redirection" && /^[\d&]*>(?!&)/.test(raw))
      outputFiles.push(word.value.replace(REDIRECTION, "").trim());
    if (kind === "word") {
      if (command.words.push(word) === 1) commands.push(command);
      pipe.push(word);
    }
    if (kind === "operator") {
      pipe = isPipe ? command.pipe : [];
      pipe.push(word);
      commands.at(-1)?.operators.push(isPipe ? "|" : raw);
      command = { words: [], pipe: [], redirected: false, operators: [] };
    }
  }
  return { commands, isPlain: isPlain && isWhole, redirectsMany, outputFiles };
}

/** Only the order of the tree's leaves is used, because the grammar nests lists wrongly around a redirection. */
function tokensOf(root: SgNode, text: string): { tokens: Token[]; isPlain: boolean } {
  const tokens: Token[] = [];
  let isPlain = root.find({ rule: { kind: "ERROR" } }) === null;
  /** Where the last `[[ ]]` ends. An operator inside it parts no commands. */
  let testEnd = 0;
  // A loop instead of recursion, since a list nests as deeply as it is long.
  const pending = [root];
  for (let node = pending.pop(); node; node = pending.pop()) {
    const part = String(node.kind());
    const [start, end] = [node.range().start.index, node.range().end.index];
    if (PLAIN_PARTS.test(part) || INTRICATE_PARTS.test(part)) {
      if (INTRICATE_PARTS.test(part)) isPlain = false;
      if (part === "test_command") testEnd = end;
      pending.push(...node.children().reverse());
      continue;
    }
    const raw = text.slice(start, end);
    // The parser inserts an empty token for one that is missing.
    if (raw === "" || (part !== "comment" && INTRICATE_WORD.test(raw))) isPlain = false;
    if (raw === "") continue;

    const last = tokens.at(-1);
    const gap = text.slice(last?.end ?? start, start).replaceAll("\\\n", "");
    // Only the rest of a here-document's `<<`, or what the parser skipped, leaves more than space between tokens.
    if (gap.trim() !== "") isPlain = false;
    if (last && gap.includes("\n")) {
      const at = last.end + text.slice(last.end, start).search(/(?<!\\)\n/);
      tokens.push({ kind: "operator", start: at, end: at + 1 });
    }
    const kind = kindOf(part, raw);
    if (kind === "operator" && start < testEnd) isPlain = false;
    // A descriptor, its arrow and its target make one token.
    const redirection = last?.kind === "redirection" ? text.slice(last.start, last.end) : undefined;
    const lacksTarget = redirection?.replace(REDIRECTION, "") === "";
    const joinsWord =
      kind === "word" && last?.kind !== "operator" && (gap === "" || (lacksTarget && !gap.includes("\n")));
    if (last && (joinsWord || /^\d+$/.test(redirection ?? ""))) last.end = end;
    else tokens.push({ kind, start, end });
  }
  return { tokens, isPlain };
}

function kindOf(part: string, raw: string): Token["kind"] {
  if (part === "comment") return "comment";
  if (OPERATOR.test(raw)) return "operator";
  return part === "file_descriptor" || REDIRECTION.test(raw) ? "redirection" : "word";
}

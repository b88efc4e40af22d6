import { baseName } from "@/server/core/ecosystems/test-paths";
import {
  type SimpleCommand,
  splitCommands,
  type Word,
  withoutQuoted,
} from "@/server/core/gates/commands/trace-command";

/** A command of a shell text, and what the text does with its exit code. */
export interface ShellCommand extends SimpleCommand {
  /** The program and its arguments, without the keywords and assignments before them. */
  words: Word[];
  /** The text asks whether it succeeds, or leaves it in the background, so its failure is not the text's. */
  isQuestion: boolean;
  /** The text goes on, and can end with 0, after it has failed. */
  isIgnored: boolean;
  /** The text looks at its exit code or its output afterwards, so it may be meant to fail. */
  isExamined: boolean;
  /** A later command of its list runs only if it succeeds. */
  guards: boolean;
  /** How many subshells end after it. */
  closes: number;
}

const BEFORE_PROGRAM = /^(\w+(\[.*\])?\+?=.*|if|elif|while|until|!|then|else|do|\{|time|exec)$/s;
const ASKS = /^(if|elif|while|until)$/;
/** After `||`, these do none of the failed command's work. */
const NO_FALLBACK = /^(true|:|echo|printf|exit|cat|tail|false)?$/;
/** Shell in which a word after an operator need not be a program. */
const TOO_INTRICATE = [
  // Here-documents, quotes that do not close, and `case`.
  /<<|["'`]|\bcase\s.*\bin\b/,
  // Functions, arrays, arithmetic and process substitution.
  /[^\s;&|(]\(|\(\s*\)|\(\(|\bfunction\s/,
  // Operators inside `[[ ]]` or `${ }`.
  /\[\[(?:(?!\]\]).)*[&|(\n]|\$\{[^}]*[\s;&|]/,
];
const STOPS_ON_ERROR = /\bset +(-\w+ +)*-\w*e|\berrexit\b|^#!.*sh +-\w*e/;
/** Standard output is sent elsewhere for a whole group, loop or script. */
const REDIRECTS_MANY = /(\)|[\s;](\}|done|fi)|\bexec)[ \t]*(\d>\S+[ \t]+)?([1&]?>|\|(?!\|))/;

/** Null where the text is not plain enough to be sure which words are commands. */
export function readShell(text: string): ShellCommand[] | null {
  const bare = withoutQuoted(text);
  if (TOO_INTRICATE.some((pattern) => pattern.test(bare))) return null;
  const all = splitCommands(text, null).map((command) => {
    const at = command.words.findIndex(({ raw }) => !BEFORE_PROGRAM.test(raw));
    const lead = command.words.slice(0, at < 0 ? undefined : at).map(({ raw }) => raw);
    const next = command.operators.find((operator) => !/[()]/.test(operator));
    return { command, lead, next, words: at < 0 ? [] : command.words.slice(at) };
  });
  const stops = STOPS_ON_ERROR.test(text);
  const failsInPipe = /\bset +[-\w ]*-\w*o +pipefail\b/.test(bare);
  const isRedirected = REDIRECTS_MANY.test(bare);
  /** Whether the `{ }` or `( )` that starts with this command leaves the script. */
  const exitsInGroup = (start: number): boolean => {
    if (!all[start]?.lead.includes("{") && !all[start - 1]?.command.operators.includes("(")) return false;
    const group = all.slice(start);
    const end = group.findIndex(({ command }) => command.words[0]?.raw === "}" || command.operators.includes(")"));
    return group.slice(0, end + 1).some(({ words }) => words[0]?.value === "exit" && words[1]?.value !== "0");
  };
  let asking = false;
  return all.map(({ command, lead, words }, index) => {
    if (lead.some((word) => /^(then|do)$/.test(word))) asking = false;
    if (lead.some((word) => ASKS.test(word))) asking = true;
    // The rest of its list: the commands that `&&`, `||` and `|` join to it.
    const rest = all.slice(index);
    const last = rest.findIndex(({ next }) => !/^(&&|\|\|?)$/.test(next ?? ""));
    const joints = rest.slice(0, last < 0 ? undefined : last + 1).map(({ next }, at) => ({
      operator: next,
      program: rest[at + 1]?.words[0]?.value ?? "",
      exits: exitsInGroup(index + at + 1),
    }));
    const decides = joints.some(
      ({ operator, program, exits }) =>
        operator === "&" ||
        (operator === "||" && !NO_FALLBACK.test(program)) ||
        (operator === "&&" && (exits || /^(break|continue|exit)$/.test(program))),
    );
    const fallback = joints.find(({ operator }) => operator === "||");
    const isFatal = fallback && (fallback.exits || /^(exit|false)$/.test(fallback.program));
    // `set -e` lets a command fail that is not in the last pipeline of its list.
    const guards = joints.some(({ operator }) => operator === "&&");
    const followed = joints.length < rest.length && (!stops || guards);
    const isPiped = joints[0]?.operator === "|";
    const after = rest[1]?.command.words.map(({ raw }) => raw).join(" ") ?? "";
    const readsCode = after.includes("$?") && !/^(echo|printf|exit) /.test(after);
    return {
      ...command,
      words,
      redirected: command.redirected || isRedirected,
      isQuestion: asking || decides || lead.includes("!"),
      isIgnored: (isPiped && !failsInPipe) || (fallback ? !isFatal : followed),
      isExamined: readsCode || (isPiped && !failsInPipe && /^e?grep( -\w+)* -\w*q/.test(after)),
      guards,
      closes: command.operators.filter((operator) => operator === ")").length,
    };
  });
}

/** The name of the program that a word starts, however it is reached. */
export function programOf({ value }: Word): string {
  return baseName(value).replace(/\.[cm]?js$/, "");
}

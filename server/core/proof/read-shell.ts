import { baseName } from "./test-paths";
import { type SimpleCommand, splitCommands, type Word, withoutQuoted } from "./trace-command";

/** A command of a shell text, and what the text does with its exit code. */
export interface ShellCommand extends SimpleCommand {
  /** The program and its arguments, without the keywords and assignments before them. */
  words: Word[];
  /** The text asks whether it succeeds, or leaves it in the background, so its failure is not the text's. */
  isQuestion: boolean;
  /** The text goes on, and can end with 0, after it has failed. */
  isIgnored: boolean;
  /** How many subshells end after it. */
  closes: number;
}

const BEFORE_PROGRAM = /^(\w+=.*|if|elif|while|until|!|then|else|do|\{|time|exec)$/s;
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
    }));
    const decides = joints.some(
      ({ operator, program }) =>
        operator === "&" ||
        (operator === "||" && !NO_FALLBACK.test(program)) ||
        (operator === "&&" && /^(break|continue|exit)$/.test(program)),
    );
    const swallowed = joints.some(({ operator, program }) => operator === "||" && !/^(exit|false)$/.test(program));
    // `set -e` lets a command fail that is not the last of its list.
    const followed = joints.length < rest.length && (!stops || joints.length > 1);
    return {
      ...command,
      words,
      isQuestion: asking || decides || lead.includes("!"),
      isIgnored: swallowed || followed || joints[0]?.operator === "|",
      closes: command.operators.filter((operator) => operator === ")").length,
    };
  });
}

/** The name of the program that a word starts, however it is reached. */
export function programOf({ value }: Word): string {
  return baseName(value).replace(/\.[cm]?js$/, "");
}

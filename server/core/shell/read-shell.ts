import { parseShell, type SimpleCommand } from "./parse-shell";
import { valuesOf, type Word } from "./words";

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

/** Null where the text is not plain enough to be sure which words are commands. */
export function readShell(text: string, forParser = text): ShellCommand[] | null {
  const { commands, isPlain, redirectsMany } = parseShell(text, null, forParser);
  if (!isPlain) return null;
  const all = commands.map((command) => {
    const at = command.words.findIndex(({ raw }) => !BEFORE_PROGRAM.test(raw));
    const lead = command.words.slice(0, at < 0 ? undefined : at).map(({ raw }) => raw);
    const next = command.operators.find((operator) => !/[()]/.test(operator));
    return { command, lead, next, words: at < 0 ? [] : command.words.slice(at) };
  });
  const options = all.flatMap(({ words: [first, ...rest] }) => (first?.value === "set" ? valuesOf(rest) : []));
  const stops = options.some((option) => /^(-\w*e|errexit)/.test(option)) || /^#!.*sh +-\w*e/.test(text);
  const failsInPipe = /-\w*o pipefail\b/.test(options.join(" "));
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
      redirected: command.redirected || redirectsMany,
      isQuestion: asking || decides || lead.includes("!"),
      isIgnored: (isPiped && !failsInPipe) || (fallback ? !isFatal : followed),
      isExamined: readsCode || (isPiped && !failsInPipe && /^e?grep( -\w+)* -\w*q/.test(after)),
      guards,
      closes: command.operators.filter((operator) => operator === ")").length,
    };
  });
}

/** Each command of a text as one line, with `word` for what is in quotes. Null if they may not be all that it runs. */
export function plainCommands(text: string): string[] | null {
  const { commands, isPlain } = parseShell(text);
  if (!isPlain || /\$\(|`/.test(text)) return null;
  return commands.map(({ words }) => words.map(({ raw }) => raw.replace(/'[^']*'|"[^"]*"/g, "word")).join(" "));
}

import { parseShell } from "@/server/core/shell/parse-shell";
import { valuesOf } from "@/server/core/shell/words";
import { quote } from "@/server/core/text/quote";
import type { Variables } from "./ecosystem";

/** The simple commands of a shell text, each with the variables that are set before its program. */
export function commandsIn(shell: string): { words: string[]; env: Variables }[] {
  return parseShell(shell).commands.flatMap(({ words }) => {
    const at = words.findIndex(({ raw }) => !/^\w+=/.test(raw));
    return at < 0 ? [] : [{ words: valuesOf(words.slice(at)), env: assignmentsIn(valuesOf(words.slice(0, at))) }];
  });
}

export function assignmentsIn(words: string[]): Variables {
  return Object.fromEntries(words.flatMap((word) => (/^[A-Za-z_]\w*=/.test(word) ? [word.split(/=(.*)/s, 2)] : [])));
}

/** The arguments of each of CI's commands that starts with these words. */
export function ciCalls(ciCommands: string[], start: string): string[][] {
  const length = start.split(" ").length;
  return ciCommands
    .flatMap(commandsIn)
    .flatMap(({ words }) => (words.slice(0, length).join(" ") === start ? [words.slice(length)] : []));
}

/** Those of the arguments that are wanted, ready for a command. A value that CI fills in itself is not known here. */
export function pickFlags(args: string[], wanted: { switches?: RegExp; withValue: RegExp }): string[] {
  return args.flatMap((arg, at) => {
    const [flag = "", ...inline] = arg.split("=");
    const value = inline.length > 0 ? inline.join("=") : args[at + 1];
    if (wanted.switches?.test(arg)) return [arg];
    return wanted.withValue.test(flag) && value && !/[$`]/.test(value) ? [flag, quote(value)] : [];
  });
}

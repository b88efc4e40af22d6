import { parseShell } from "@/server/core/shell/parse-shell";
import { valuesOf } from "@/server/core/shell/words";
import { quote } from "@/server/core/text/quote";

/** The arguments of each of CI's commands that starts with these words. */
export function ciCalls(ciCommands: string[], start: string): string[][] {
  const length = start.split(" ").length;
  return ciCommands
    .flatMap((command) => parseShell(command).commands)
    .map(({ words }) => valuesOf(words.slice(words.findIndex(({ raw }) => !/^\w+=/.test(raw)))))
    .flatMap((words) => (words.slice(0, length).join(" ") === start ? [words.slice(length)] : []));
}

/** Those of the arguments that are wanted, ready for a command. A value that CI fills in itself is not known here. */
export function pickFlags(args: string[], wanted: { switches: RegExp; withValue: RegExp }): string[] {
  return args.flatMap((arg, at) => {
    const [flag = "", ...inline] = arg.split("=");
    const value = inline.length > 0 ? inline.join("=") : args[at + 1];
    if (wanted.switches.test(arg)) return [arg];
    return wanted.withValue.test(flag) && value && !/[$`]/.test(value) ? [flag, quote(value)] : [];
  });
}

import { posix } from "node:path";
import { quote } from "@/server/core/text/quote";
import type { Step } from "../tasks/task";

/** Settings of coverage, of installers and of a terminal, none of which changes what is checked. */
const NO_BEARING =
  /^(COVERAGE_|COV_|PIP_|UV_|PDM_|POETRY_|VIRTUALENV_|(FORCE|PY|NO)_COLORS?$|PATH$|HOME$|TOXENV$|PYTHONDONTWRITE|PYTEST_ADDOPTS$)/;

/**
 * A tool's arguments without those in `unwanted`, and without any whose value the files do not give. A flag owns the next
 * word unless it is a switch, or that word is a flag or one of the project's paths.
 */
export function ownArguments(
  args: string[],
  rules: { unwanted: RegExp; takesPath: RegExp; exists(path: string): boolean; switches?: RegExp },
): { flags: string[]; paths: string[] } {
  const found = { flags: [] as string[], paths: [] as string[] };
  for (let at = 0; at < args.length; at++) {
    const [arg = "", next = "-"] = [args[at], args[at + 1]];
    const flag = arg.startsWith("-") ? arg.replace(/=.*/s, "") : null;
    const isSwitch = flag !== arg || next.startsWith("-") || rules.switches?.test(arg);
    const words = !isSwitch && (rules.takesPath.test(arg) || !rules.exists(next)) ? [arg, args[++at] as string] : [arg];
    if (words.some((word) => /[$`]/.test(word)) || arg === "--" || arg === "") continue;
    if (flag === null) found.paths.push(arg);
    else if (!rules.unwanted.test(flag)) found.flags.push(...words);
  }
  return found;
}

/** Whether a word names a file or a folder of the project, as seen from `cwd`. */
export function existsIn(paths: string[], cwd = ""): (path: string) => boolean {
  return (word) => {
    const path = posix.join(cwd, word.replace(/::.*|[^/]*\*.*/, "")).replace(/\/$/, "");
    return word !== "" && (path === "." || paths.some((each) => each === path || each.startsWith(`${path}/`)));
  };
}

/** A command with a step's variables. The shell is left to expand a `*` in a path. */
export function commandWith(env: Step["env"], words: string[]): string {
  const kept = Object.entries(env).filter(
    ([name, value]) => /^\w+$/.test(name) && !NO_BEARING.test(name) && !/[$`{]/.test(value),
  );
  const quoted = words.map((word, at) =>
    /^[\w./][\w./*-]*$/.test(word) && !words[at - 1]?.startsWith("-") ? word : quote(word),
  );
  return [...kept.map(([name, value]) => `${name}=${quote(value)}`), ...quoted].join(" ");
}

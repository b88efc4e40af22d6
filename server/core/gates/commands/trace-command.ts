import { parseShell, type SimpleCommand } from "@/server/core/shell/parse-shell";
import type { Word } from "@/server/core/shell/words";

export interface Trace {
  commands: SimpleCommand[];
  /** The package scripts that would run, and the hooks that would if they existed. */
  scripts: string[];
}

export const OTHER_PACKAGES = /^(-r|-w|-C|-F|workspaces?$|--(recursive|ws|workspaces?|filter|prefix|dir|cwd)\b)/;

/** The commands that `command` comes down to, with calls of package scripts followed. */
export function traceCommand(command: string, scripts: Record<string, string>): Trace {
  const seen: string[] = [];
  const follow = (name: string): SimpleCommand[] => {
    if (seen.includes(name)) return [];
    seen.push(name);
    return Object.hasOwn(scripts, name) ? expand(scripts[name] as string, name) : [];
  };
  const expand = (text: string, script: string | null): SimpleCommand[] =>
    parseShell(text, script).commands.flatMap((simple) => {
      const call = scriptCall(simple.words, scripts);
      if (!call) return [simple];
      return call.names.flatMap((name) => {
        const before = call.hooks ? follow(`pre${name}`) : [];
        const body = follow(name);
        const last = body.at(-1);
        last?.words.push(...call.passed);
        if (last && last.pipe.length === 0) last.pipe = simple.pipe;
        for (const inner of body) inner.redirected ||= simple.redirected;
        return [...before, ...body, ...(call.hooks ? follow(`post${name}`) : [])];
      });
    });
  return { commands: expand(command, null), scripts: seen };
}

export function scriptCall(
  words: Word[],
  scripts: Record<string, string>,
): { names: string[]; passed: Word[]; hooks: boolean } | null {
  const at = words.findIndex(({ value }) => /^(npm|pnpm|yarn|run-s|run-p|npm-run-all)(@\S+)?$/.test(value));
  if (at < 0) return null;
  const tool = words[at]?.value as string;
  const rest = words.slice(at + 1);
  const dashes = rest.findIndex(({ value }) => value === "--");
  const own = dashes < 0 ? rest : rest.slice(0, dashes);
  if (own.some(({ value }) => OTHER_PACKAGES.test(value))) return null;
  const plain = own.filter(({ value }) => !value.startsWith("-"));
  if (tool.includes("run-")) return { names: plain.map(({ value }) => value), passed: [], hooks: true };
  const word = /^run(-script)?$/.test(plain[0]?.value ?? "") ? plain[1] : plain[0];
  const name = tool === "npm" && word?.value === "t" ? "test" : word?.value;
  if (!word || !name || (!Object.hasOwn(scripts, name) && name !== "test")) return null;
  const after = rest.slice(rest.indexOf(word) + 1);
  const passed = dashes >= 0 ? rest.slice(dashes + 1) : tool === "npm" ? [] : after;
  return { names: [name], passed, hooks: !own.some(({ value }) => value === "--ignore-scripts") };
}

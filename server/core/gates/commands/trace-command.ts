import { packageScripts } from "@/server/core/ecosystems";
import { parseShell, type SimpleCommand } from "@/server/core/shell/parse-shell";

export interface CommandTrace {
  commands: SimpleCommand[];
  /** The package scripts that would run, and the hooks that would if they existed. */
  scripts: string[];
}

/** The commands that `command` comes down to, with calls of package scripts followed. */
export function traceCommand(command: string, scripts: Record<string, string>): CommandTrace {
  const seen: string[] = [];
  const follow = (name: string): SimpleCommand[] => {
    if (seen.includes(name)) return [];
    seen.push(name);
    return Object.hasOwn(scripts, name) ? expand(scripts[name] as string, name) : [];
  };
  const expand = (text: string, script: string | null): SimpleCommand[] =>
    parseShell(text, script).commands.flatMap((simple) => {
      const call = packageScripts.scriptCall(simple.words, scripts);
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

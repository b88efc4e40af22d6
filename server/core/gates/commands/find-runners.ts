import picomatch from "picomatch";
import { looksLike, packageScripts, RUNNERS } from "@/server/core/ecosystems";
import { inFolder, within } from "@/server/core/ecosystems/paths";
import type { Runner, RunnerArgument } from "@/server/core/ecosystems/runner";
import type { Gate } from "@/server/core/settings/repo-settings";
import { parseShell, type SimpleCommand } from "@/server/core/shell/parse-shell";
import { programOf, type Word } from "@/server/core/shell/words";

/** One place where a gate starts a test runner. */
export interface Invocation {
  runner: Runner;
  command: SimpleCommand;
  /** The last word before the runner's arguments. */
  head: Word;
  args: RunnerArgument[];
}

/** A command gate as it would run on one commit. */
export interface GateCommand {
  gate: Gate;
  /** Where it runs, from the repository's root; empty for the root. */
  folder: string;
  run: string;
  manifest: string | null;
  scripts: Record<string, string>;
  trace: CommandTrace;
  invocations: Invocation[];
}

interface CommandTrace {
  commands: SimpleCommand[];
  /** The package scripts that would run, and the hooks that would if they existed. */
  scripts: string[];
}

const LEADING_CD = /^cd ([\w./-]+) *&& */;

function folderOf(gate: Gate): string {
  const folder = `${gate.cwd ?? ""}/${LEADING_CD.exec(gate.run ?? "")?.[1] ?? ""}`;
  const parts = folder.split("/").filter((part) => part !== "" && part !== ".");
  return parts.join("/");
}

export function manifestPathOf(gate: Gate): string {
  return inFolder(folderOf(gate), packageScripts.MANIFEST);
}

/** `manifest` is the text of the file at `manifestPathOf(gate)`. */
export function findRunners(gate: Gate, manifest: string | null): GateCommand {
  const run = (gate.run ?? "").replace(LEADING_CD, "");
  const scripts = packageScripts.scriptsOf(manifest);
  const trace = traceCommand(run, scripts);
  const moves = trace.commands.some(({ words }) => /^(cd|pushd)$/.test(words[0]?.value ?? ""));
  const isFollowed = !moves && (gate.kind ?? "command") === "command";
  const invocations = isFollowed ? trace.commands.flatMap((command) => invocationIn(command) ?? []) : [];
  return { gate, folder: folderOf(gate), run, manifest, scripts, trace, invocations };
}

export function isTestGate({ gate, invocations }: GateCommand): boolean {
  if ((gate.kind ?? "command") !== "command") return false;
  if (invocations.length > 0 || gate.report !== undefined) return true;
  // Scripts that only lint are often named like `test:lint`.
  if (/^(lint|types|format)(:|$)/.test(gate.name)) return false;
  // At the start of a command, `test` is the shell's own.
  const run = gate.run?.replace(/(^|[;&|] *)test /g, "") ?? "";
  const isNamedSo = /(^|[^a-z])(tests?|specs?|unit|e2e)($|[^a-z])/i.test(gate.name);
  return isNamedSo || looksLike("testGate", run);
}

export function invocationIn(command: SimpleCommand): Invocation | undefined {
  const first = command.words.findIndex(({ raw }) => !/^\w+=/.test(raw));
  const words = first < 0 ? [] : command.words.slice(first);
  const programs = words.map(programOf);
  const starts = looksLike("wrapsRunner", programs[0] ?? "") ? programs.keys() : [0];
  for (const at of starts) {
    const rest = programs.slice(at);
    const runner = RUNNERS.find((each) => each.startedBy(rest) > 0);
    if (!runner) continue;
    const [head, ...args] = words.slice(at + runner.startedBy(rest) - 1) as [Word, ...Word[]];
    return { runner, command, head, args: readArguments(args, runner) };
  }
  return undefined;
}

function readArguments(words: Word[], runner: Runner): RunnerArgument[] {
  const args: RunnerArgument[] = [];
  for (let at = 0; at < words.length; at++) {
    const { raw, value } = words[at] as Word;
    const [, flag, inline] = /^(-[^=]*)(?:=(.*))?$/s.exec(value) ?? [];
    const next = words[at + 1];
    if (!flag) args.push({ flag: null, value, raw });
    else if (inline !== undefined || !next || next.value.startsWith("-") || runner.switches.test(flag)) {
      args.push({ flag, value: inline ?? "", raw });
    } else {
      args.push({ flag, value: next.value, raw: `${raw} ${next.raw}` });
      at++;
    }
  }
  return args;
}

/** Of `paths`, those that this invocation would run, as seen from the gate's folder. */
export function filesFor({ runner, args }: Invocation, folder: string, paths: string[]): string[] {
  const scopes = args.filter(({ flag }) => flag === null).map(({ value }) => value.replace(/^\.(\/|$)|\/$/g, ""));
  const unscoped = !runner.takesPaths || scopes.length === 0 || scopes.some((s) => s === "" || /[$`]/.test(s));
  const inScope = unscoped ? () => true : picomatch(scopes.flatMap((scope) => [scope, `${scope}/**`, `${scope}.*`]));
  return paths.flatMap((path) => within(folder, path) ?? []).filter((path) => runner.files.test(path) && inScope(path));
}

/** The commands that `command` comes down to, with calls of package scripts followed. */
function traceCommand(command: string, scripts: Record<string, string>): CommandTrace {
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

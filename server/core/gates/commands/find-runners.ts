import picomatch from "picomatch";
import { type Argument, RUNNERS, type RunnerName } from "@/server/core/ecosystems/runners";
import { inFolder, within } from "@/server/core/ecosystems/test-paths";
import type { Gate } from "@/server/core/settings/repo-settings";
import type { SimpleCommand } from "@/server/core/shell/parse-shell";
import { programOf, type Word } from "@/server/core/shell/words";
import { type Trace, traceCommand } from "./trace-command";

/** One place where a gate starts a test runner. */
export interface Invocation {
  runner: RunnerName;
  command: SimpleCommand;
  /** The last word before the runner's arguments. */
  head: Word;
  args: Argument[];
}

/** A command gate as it would run on one commit. */
export interface GateCommand {
  gate: Gate;
  /** Where it runs, from the repository's root; empty for the root. */
  folder: string;
  run: string;
  manifest: string | null;
  scripts: Record<string, string>;
  trace: Trace;
  invocations: Invocation[];
}

const WRAPPER =
  /^(npx|npm|pnpm|yarn|corepack|nyc|c8|cross-env|dotenv|env|exec|time|timeout|xvfb-run|node|tsx|python[\d.]*|uv|poetry|pdm|pipenv|coverage)$/;
const LEADING_CD = /^cd ([\w./-]+) *&& */;

function folderOf(gate: Gate): string {
  const folder = `${gate.cwd ?? ""}/${LEADING_CD.exec(gate.run ?? "")?.[1] ?? ""}`;
  return folder
    .split("/")
    .filter((part) => part !== "" && part !== ".")
    .join("/");
}

export function manifestPathOf(gate: Gate): string {
  return inFolder(folderOf(gate), "package.json");
}

/** A JSON object, or an empty one if the text holds none: the gate itself will say what is wrong with it. */
export function readObject(text: string | null | undefined): Record<string, unknown> {
  try {
    return asObject(JSON.parse(text ?? ""));
  } catch {
    return {};
  }
}

export function asObject(value: unknown): Record<string, unknown> {
  return typeof value === "object" && value !== null ? (value as Record<string, unknown>) : {};
}

export function scriptsOf(manifest: string | null | undefined): Record<string, string> {
  const entries = Object.entries(asObject(readObject(manifest).scripts));
  return Object.fromEntries(entries.filter((entry): entry is [string, string] => typeof entry[1] === "string"));
}

/** `manifest` is the text of the package.json in the gate's folder. */
export function findRunners(gate: Gate, manifest: string | null): GateCommand {
  const run = (gate.run ?? "").replace(LEADING_CD, "");
  const scripts = scriptsOf(manifest);
  const trace = traceCommand(run, scripts);
  const moves = trace.commands.some(({ words }) => /^(cd|pushd)$/.test(words[0]?.value ?? ""));
  const invocations = moves || (gate.kind ?? "command") !== "command" ? [] : trace.commands.flatMap(invocationIn);
  return { gate, folder: folderOf(gate), run, manifest, scripts, trace, invocations };
}

export function isTestGate({ gate, invocations }: GateCommand): boolean {
  if ((gate.kind ?? "command") !== "command") return false;
  if (invocations.length > 0 || gate.report !== undefined) return true;
  return (
    /(^|[^a-z])(tests?|specs?|unit|e2e)($|[^a-z])/i.test(gate.name) ||
    /\b(test|tox|unittest)(\s|:|$)/.test(gate.run?.replace(/(^|[;&|] *)test /g, "") ?? "")
  );
}

export function invocationIn(command: SimpleCommand): Invocation[] {
  const { words } = command;
  const names = words.map(programOf);
  const first = words.findIndex(({ raw }) => !/^\w+=/.test(raw));
  for (let at = first; at >= 0 && at < words.length; at++) {
    const name = names[at] as string;
    const runner = runnerAt(name, names.slice(at + 1));
    if (runner) {
      const subcommand = /^(go|cargo)$/.test(runner) || (runner === "vitest" && names[at + 1] === "run");
      const headAt = subcommand ? at + 1 : at;
      return [{ runner, command, head: words[headAt] as Word, args: readArguments(words.slice(headAt + 1), runner) }];
    }
    if (at === first && !WRAPPER.test(name)) break;
  }
  return [];
}

function runnerAt(name: string, rest: string[]): RunnerName | null {
  if (name === "node" || name === "tsx") return rest.includes("--test") ? "node" : null;
  if (name === "go" || name === "cargo") return rest[0] === "test" ? name : null;
  if (name === "_mocha") return "mocha";
  return /^(jest|vitest|mocha|tape|pytest)$/.test(name) ? (name as RunnerName) : null;
}

function readArguments(words: Word[], runner: RunnerName): Argument[] {
  const args: Argument[] = [];
  for (let at = 0; at < words.length; at++) {
    const { raw, value } = words[at] as Word;
    const [, flag, inline] = /^(-[^=]*)(?:=(.*))?$/s.exec(value) ?? [];
    const next = words[at + 1];
    if (!flag) args.push({ flag: null, value, raw });
    else if (inline !== undefined || !next || next.value.startsWith("-") || RUNNERS[runner].switches.test(flag)) {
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
  const unscoped = !RUNNERS[runner].takesPaths || scopes.length === 0 || scopes.some((s) => s === "" || /[$`]/.test(s));
  const inScope = unscoped ? () => true : picomatch(scopes.flatMap((scope) => [scope, `${scope}/**`, `${scope}.*`]));
  return paths
    .flatMap((path) => within(folder, path) ?? [])
    .filter((path) => RUNNERS[runner].files.test(path) && inScope(path));
}

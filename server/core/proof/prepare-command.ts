import { quote } from "../quote";
import { filesFor, type GateCommand, type Invocation, isTestGate } from "./find-runners";
import { MOCHA_REPORTER, MOCHA_REPORTER_PATH, pytestFlags, type ReportFormat, RUNNERS } from "./runners";
import { inFolder } from "./test-paths";
import type { Word } from "./trace-command";

export interface ReportSource {
  format: ReportFormat;
  /** A path or glob; null for standard output. */
  path: string | null;
}

export interface PreparedCommand {
  run: string;
  env: Record<string, string>;
  /** To write before the command runs, in the throw-away checkout or in /tmp. */
  files: Record<string, string>;
  sources: ReportSource[];
  /** No runner was recognised, so each source is read if it is there. */
  guessing: boolean;
}

interface Edit {
  word: Word;
  text: string;
}

/** A file that is listed among the tests in order to be loaded before them. */
const SETS_UP = /(^|\/)_?(setup|helpers?|bootstrap|init|common)\.[cm]?[jt]s$/;
const TAP_FORMATTER = /^(tap-[\w-]+|faucet)$/;

/**
 * Rewrites a gate's command, or the package script that it calls, so that its runners name their tests and,
 * given `only`, run just those files. `scratch` starts the paths of report files.
 */
export function prepareCommand(options: { command: GateCommand; only?: string[]; scratch: string }): PreparedCommand {
  const { command, only, scratch } = options;
  const { gate, folder, invocations } = command;
  const prepared: PreparedCommand = { run: command.run, env: {}, files: {}, sources: [], guessing: false };
  const junit = gate.report?.toLowerCase() === "tap" ? undefined : gate.report;
  const edits: Edit[] = [];

  for (const [index, invocation] of invocations.entries()) {
    const { runner, head } = invocation;
    const { words, pipe } = invocation.command;
    const files = only && filesFor(invocation, folder, only);
    if (files?.length === 0) {
      edits.push(...words.map((word, at) => ({ word, text: at === 0 ? "true" : "" })));
      continue;
    }
    const path = `${scratch}-${index}`;
    const report = RUNNERS[runner].report(invocation.args, path);
    const usable = !junit && (report.inFile || reachesOutput(invocation));
    const args = (usable ? report.args : invocation.args).filter(
      ({ flag, value }) => !files || flag !== null || SETS_UP.test(value),
    );
    const raws = args.map(({ raw }) => raw);
    if (files) {
      const end = runner === "cargo" && raws.includes("--") ? raws.indexOf("--") : raws.length;
      raws.splice(end, 0, ...RUNNERS[runner].select(files).map(quote));
    }
    edits.push({ word: head, text: [head.raw, ...raws].join(" ") });
    edits.push(...words.slice(words.indexOf(head) + 1).map((word) => ({ word, text: "" })));
    if (!usable) continue;
    if (!report.inFile) edits.push(...pipe.map((word) => ({ word, text: "" })));
    if (runner === "mocha") prepared.files[MOCHA_REPORTER_PATH] = MOCHA_REPORTER;
    if (report.inFile || !prepared.sources.some((source) => !source.path && source.format === report.format)) {
      prepared.sources.push({ format: report.format, path: report.inFile ? path : null });
    }
  }

  prepared.run = applyEdits(command.run, edits, null);
  const manifest = editManifest(command, edits);
  if (manifest !== null) prepared.files[inFolder(folder, "package.json")] = manifest;
  if (junit) return { ...prepared, sources: [{ format: "junit", path: junit }] };
  if (prepared.sources.length > 0 || !isTestGate(command)) return prepared;
  if (gate.report) return { ...prepared, sources: [{ format: "tap", path: null }] };
  const onOutput = (["tap", "go-json", "cargo"] as const).map((format) => ({ format, path: null }));
  return {
    ...prepared,
    env: { PYTEST_ADDOPTS: pytestFlags(scratch).join(" ") },
    sources: [...onOutput, { format: "junit", path: scratch }],
    guessing: true,
  };
}

function reachesOutput({ command }: Invocation): boolean {
  return (
    !command.redirected && (command.pipe.length === 0 || command.pipe.some(({ value }) => TAP_FORMATTER.test(value)))
  );
}

function applyEdits(text: string, edits: Edit[], script: string | null): string {
  return edits
    .filter(({ word }) => word.script === script)
    .sort((left, right) => right.word.start - left.word.start)
    .reduce((edited, { word, text: replacement }) => {
      const before = edited.slice(0, word.start);
      return (
        (replacement ? before + replacement : before.replace(/ $/, "")) + edited.slice(word.start + word.raw.length)
      );
    }, text);
}

/** Keeps the file's layout, since a hook such as `pretest` may lint it. Null if nothing changes. */
function editManifest({ manifest, scripts }: GateCommand, edits: Edit[]): string | null {
  const edited = Object.entries(scripts)
    .map(([name, text]) => [name, applyEdits(text, edits, name)] as const)
    .filter(([name, text]) => text !== scripts[name]);
  if (manifest === null || edited.length === 0) return null;
  const json = JSON.parse(manifest);
  Object.assign(json.scripts, Object.fromEntries(edited));
  return `${JSON.stringify(json, null, /^[ \t]+/m.exec(manifest)?.[0])}\n`;
}

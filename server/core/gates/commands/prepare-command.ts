import { looksLike, packageScripts, RUNNERS } from "@/server/core/ecosystems";
import type { ReportFormat, Runner, RunnerArgument } from "@/server/core/ecosystems/runner";
import { applyEdits, removal, type Word, type WordEdit } from "@/server/core/shell/words";
import { quote } from "@/server/core/text/quote";
import { filesFor, type GateCommand, type Invocation, isTestGate, manifestPathOf } from "./find-runners";

interface ReportSource {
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
  toText?: Runner["toText"];
}

export const REPORTING_WHEN_HIDDEN = RUNNERS.filter(({ junitVariable }) => junitVariable);

/** The variables that make runners write JUnit to `file`, even where a script hides them. */
export function junitVariables(file: string): [name: string, value: string][] {
  return RUNNERS.flatMap(({ junitVariable, report }) =>
    junitVariable ? [[junitVariable, rawsOf(report([], file)).join(" ")]] : [],
  );
}

function rawsOf(args: RunnerArgument[]): string[] {
  return args.map(({ raw }) => raw);
}

function mentions(args: RunnerArgument[], file: string): boolean {
  return args.some(({ raw }) => raw.includes(file));
}

/**
 * Rewrites a gate's command, or the package script that it calls, so that its runners name their tests and,
 * given `only`, run just those files. `scratch` starts the paths of report files.
 */
export function prepareCommand(options: { command: GateCommand; only?: string[]; scratch: string }): PreparedCommand {
  const { command, only, scratch } = options;
  const { gate, folder, invocations } = command;
  const prepared: PreparedCommand = { run: command.run, env: {}, files: {}, sources: [], guessing: false };
  const junit = gate.report?.toLowerCase() === "tap" ? undefined : gate.report;
  const edits: WordEdit[] = [];

  for (const [index, invocation] of invocations.entries()) {
    const { runner, head } = invocation;
    const { words, pipe } = invocation.command;
    const files = only && filesFor(invocation, folder, only);
    if (files?.length === 0) {
      edits.push(...words.map((word, at) => ({ word, text: at === 0 ? "true" : "" })));
      continue;
    }
    const path = runner.reportPaths ?? `${scratch}-${index}`;
    const reporting = runner.report(invocation.args, path);
    const inFile = path === runner.reportPaths || mentions(reporting, path);
    // A declared report rules out only the arguments that would send it elsewhere.
    const usable = junit ? path === runner.reportPaths : inFile || reachesOutput(invocation);
    const args = (usable ? reporting : invocation.args).filter(
      ({ flag, value }) => !files || flag !== null || runner.takesTasks || looksLike("loadedFirst", value),
    );
    const raws = rawsOf(args);
    if (files) {
      const end = runner.selectsBeforeDashes && raws.includes("--") ? raws.indexOf("--") : raws.length;
      raws.splice(end, 0, ...runner.select(files).map(quote));
      if (runner.selectWhenBuilt) raws.push(runner.selectWhenBuilt(files, args));
    }
    edits.push({ word: head, text: [head.raw, ...raws].join(" ") });
    edits.push(...words.slice(words.indexOf(head) + 1).map(removal));
    if (usable || files) {
      prepared.files = { ...prepared.files, ...runner.reporterFiles };
      const program = words.find(({ raw }) => !/^\w+=/.test(raw)) as Word;
      if (runner.reporterAssignment)
        edits.push({ word: { ...program, raw: "" }, text: `${runner.reporterAssignment} ` });
    }
    if (!usable) continue;
    if (!inFile) edits.push(...pipe.map(removal));
    prepared.toText ??= runner.toText;
    const source = { format: runner.format, path: inFile ? path : null };
    if (!prepared.sources.some((each) => each.path === source.path && each.format === source.format)) {
      prepared.sources.push(source);
    }
  }

  prepared.run = applyEdits(command.run, edits, null);
  const manifest = editManifest(command, edits);
  if (manifest !== null) prepared.files[manifestPathOf(gate)] = manifest;
  if (junit) return { ...prepared, sources: [{ format: "junit", path: junit }] };
  if (prepared.sources.length > 0 || !isTestGate(command)) return prepared;
  if (gate.report) return { ...prepared, sources: [{ format: "tap", path: null }] };
  const printing = RUNNERS.filter(({ report, reportPaths }) => !reportPaths && !mentions(report([], scratch), scratch));
  const printed = [...new Set(printing.map(({ format, dialectOf }) => dialectOf ?? format))];
  return {
    ...prepared,
    files: Object.assign(prepared.files, ...REPORTING_WHEN_HIDDEN.map(({ reporterFiles }) => reporterFiles)),
    env: Object.fromEntries(junitVariables(`${scratch}.xml`)),
    sources: [...printed.map((format) => ({ format, path: null })), { format: "junit", path: `${scratch}.*xml` }],
    guessing: true,
  };
}

function reachesOutput({ command }: Invocation): boolean {
  return (
    !command.redirected &&
    (command.pipe.length === 0 || command.pipe.some(({ value }) => looksLike("tapFormatter", value)))
  );
}

/** Null if nothing changes. */
function editManifest({ manifest, scripts }: GateCommand, edits: WordEdit[]): string | null {
  const edited = Object.entries(scripts)
    .map(([name, was]) => ({ name, was, is: applyEdits(was, edits, name) }))
    .filter(({ was, is }) => was !== is);
  return manifest === null || edited.length === 0 ? null : packageScripts.withScripts(manifest, edited);
}

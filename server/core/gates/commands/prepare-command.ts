import type { ReportFormat } from "@/server/core/ecosystems/runner";
import { matchesSource } from "@/server/core/ecosystems/sources";
import { matchesTool, packageScripts, TOOLS } from "@/server/core/ecosystems/tools";
import { applyEdits, removal, type WordEdit } from "@/server/core/shell/words";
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
}

/** The variables that make runners write JUnit to `file`, even where a script hides them. */
export function junitVariables(file: string): [name: string, value: string][] {
  const known = TOOLS.flatMap(({ hiddenRunner }) => hiddenRunner.writesJunit ?? []);
  return known.map(({ variable, value }) => [variable, value(file)]);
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
    const path = `${scratch}-${index}`;
    const report = runner.report(invocation.args, path);
    const usable = !junit && (report.inFile || reachesOutput(invocation));
    const args = (usable ? report.args : invocation.args).filter(
      ({ flag, value }) => !files || flag !== null || matchesSource("loadedFirst", value),
    );
    const raws = args.map(({ raw }) => raw);
    if (files) {
      const end = runner.selectsBeforeDashes && raws.includes("--") ? raws.indexOf("--") : raws.length;
      raws.splice(end, 0, ...runner.select(files).map(quote));
    }
    edits.push({ word: head, text: [head.raw, ...raws].join(" ") });
    edits.push(...words.slice(words.indexOf(head) + 1).map(removal));
    if (!usable) continue;
    if (!report.inFile) edits.push(...pipe.map(removal));
    prepared.files = { ...prepared.files, ...runner.reporterFiles };
    if (report.inFile || !prepared.sources.some((source) => !source.path && source.format === report.format)) {
      prepared.sources.push({ format: report.format, path: report.inFile ? path : null });
    }
  }

  prepared.run = applyEdits(command.run, edits, null);
  const manifest = editManifest(command, edits);
  if (manifest !== null) prepared.files[manifestPathOf(gate)] = manifest;
  if (junit) return { ...prepared, sources: [{ format: "junit", path: junit }] };
  if (prepared.sources.length > 0 || !isTestGate(command)) return prepared;
  if (gate.report) return { ...prepared, sources: [{ format: "tap", path: null }] };
  const printed: ReportFormat[] = ["tap", ...TOOLS.flatMap(({ hiddenRunner }) => hiddenRunner.prints ?? [])];
  return {
    ...prepared,
    env: Object.fromEntries(junitVariables(`${scratch}.xml`)),
    sources: [...printed.map((format) => ({ format, path: null })), { format: "junit", path: `${scratch}.*xml` }],
    guessing: true,
  };
}

function reachesOutput({ command }: Invocation): boolean {
  return (
    !command.redirected &&
    (command.pipe.length === 0 || command.pipe.some(({ value }) => matchesTool("tapFormatter", value)))
  );
}

/** Null if nothing changes. */
function editManifest({ manifest, scripts }: GateCommand, edits: WordEdit[]): string | null {
  const edited = Object.entries(scripts)
    .map(([name, was]) => ({ name, was, is: applyEdits(was, edits, name) }))
    .filter(({ was, is }) => was !== is);
  return manifest === null || edited.length === 0 ? null : packageScripts.withScripts(manifest, edited);
}

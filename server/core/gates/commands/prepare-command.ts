import {
  MOCHA_REPORTER,
  MOCHA_REPORTER_PATH,
  pytestFlags,
  type ReportFormat,
  RUNNERS,
} from "@/server/core/ecosystems/runners";
import { inFolder } from "@/server/core/ecosystems/test-paths";
import { applyEdits, type WordEdit } from "@/server/core/shell/words";
import { quote } from "@/server/core/text/quote";
import { filesFor, type GateCommand, type Invocation, isTestGate } from "./find-runners";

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

/** A file that is listed among the tests in order to be loaded before them. */
const SETS_UP = /(^|\/)_?(setup|helpers?|bootstrap|init|common)\.[cm]?[jt]s$/;
const JSON_MEMBER = /("(?:[^"\\]|\\.)*")(?:(\s*:\s*)("(?:[^"\\]|\\.)*"))?/g;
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
    env: { PYTEST_ADDOPTS: pytestFlags(`${scratch}.xml`).join(" ") },
    sources: [...onOutput, { format: "junit", path: `${scratch}.*xml` }],
    guessing: true,
  };
}

function reachesOutput({ command }: Invocation): boolean {
  return (
    !command.redirected && (command.pipe.length === 0 || command.pipe.some(({ value }) => TAP_FORMATTER.test(value)))
  );
}

/** Null if nothing changes. */
function editManifest({ manifest, scripts }: GateCommand, edits: WordEdit[]): string | null {
  const edited = Object.entries(scripts)
    .map(([name, was]) => ({ name, was, is: applyEdits(was, edits, name) }))
    .filter(({ was, is }) => was !== is);
  return manifest === null || edited.length === 0 ? null : withScripts(manifest, edited);
}

/** Changes nothing else in the text of a package.json, since the gate may check its format. */
export function withScripts(manifest: string, scripts: { name: string; was: string; is: string }[]): string {
  return manifest.replace(JSON_MEMBER, (member, key: string, colon?: string, value?: string) => {
    const script = value && scripts.find(({ name, was }) => name === JSON.parse(key) && was === JSON.parse(value));
    return script ? key + colon + JSON.stringify(script.is) : member;
  });
}

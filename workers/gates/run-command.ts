import { randomUUID } from "node:crypto";
import { prepareCommand } from "@/server/core/proof/prepare-command";
import { goJsonToText } from "@/server/core/proof/read-go-json";
import { type Bench, execIn, type GateRun, type Write, whyItCannotRun } from "./gate-run";
import { forEachMatch, MAX_REPORT_BYTES, readCoverageFiles, readReport } from "./read-reports";

const USUAL_COVERAGE = ["coverage/lcov.info", "lcov.info", "coverage.xml", "coverage/cobertura-coverage.xml"];

export async function runCommand(bench: Bench, write: Write): Promise<GateRun> {
  const { host, task } = bench;
  const { gate, trace, invocations } = task.command;
  const prepared = prepareCommand({ command: task.command, only: task.only, scratch: `/tmp/report-${randomUUID()}` });
  await write(prepared.files);

  // Runners other than node:test can be told to measure in their config, where it does not show.
  const mayMeasure =
    invocations.some(({ runner }) => /^(jest|vitest|pytest)$/.test(runner)) ||
    trace.commands.some(({ words }) => words.some(({ value }) => /cov|^(c8|nyc)$/.test(value)));
  const coverageGlobs = task.only ? [] : gate.coverage ? [gate.coverage] : mayMeasure ? USUAL_COVERAGE : [];
  const stale = [...coverageGlobs, ...prepared.sources.flatMap(({ path }) => (path === gate.report ? [path] : []))];
  const clearing =
    stale.length > 0 ? `${forEachMatch(stale, `[ ! -e "$file" ] && [ ! -L "$file" ] || rm -f -- "$file"`)}; ` : "";

  const readsOutput = prepared.sources.some(({ path }) => path === null);
  const isGo = prepared.sources.some(({ format }) => format === "go-json") && !prepared.guessing;
  const chunks: string[] = [];
  let size = 0;
  let unfinished = "";
  const result = await execIn(bench, {
    command: clearing + prepared.run,
    env: prepared.env,
    onOutput(text, stream) {
      if (stream === "stdout") size += text.length;
      if (stream === "stdout" && readsOutput && size <= MAX_REPORT_BYTES) chunks.push(text);
      if (!isGo || stream !== "stdout" || size > MAX_REPORT_BYTES) return host.onOutput(gate.name, text);
      const lines = unfinished + text;
      unfinished = lines.slice(lines.lastIndexOf("\n") + 1);
      host.onOutput(gate.name, goJsonToText(lines.slice(0, lines.length - unfinished.length)));
    },
  });

  const output = isGo ? goJsonToText(result.output) : result.output;
  const missingTool =
    result.exitCode !== 0 && /^npm (error|ERR!) (Missing script|enoent)|: No module named \w+$/m.exec(output);
  const cannotRun = whyItCannotRun(result, gate);
  if (cannotRun) return { exitCode: result.exitCode, output, report: null, cannotRun };
  const [report, coverage] = await Promise.all([
    readReport(bench, prepared, size <= MAX_REPORT_BYTES ? chunks.join("") : null),
    readCoverageFiles(bench, coverageGlobs),
  ]);
  if (missingTool && !report?.tests.length) {
    const reason = `\`${gate.run}\` names a script or a module that is not there. Correct it, or have \`setup\` install it.`;
    return { exitCode: result.exitCode, output, report: null, cannotRun: reason };
  }
  return { exitCode: result.exitCode, output, report, coverage };
}

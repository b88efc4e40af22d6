import { randomUUID } from "node:crypto";
import { looksLike } from "@/server/core/ecosystems";
import { accountForErrors } from "@/server/core/gates/commands/account-for-errors";
import { accountForSteps } from "@/server/core/gates/commands/account-for-steps";
import { prepareCommand } from "@/server/core/gates/commands/prepare-command";
import { STEP_MARK, watchSteps } from "@/server/core/gates/commands/watch-steps";
import { namesWith } from "@/server/core/gates/reports/test-names";
import type { Gate } from "@/server/core/settings/repo-settings";
import type { ExecResult } from "@/workers/sandbox/workspace/workspace";
import { execIn, type GateRun, type OpenGate, writeFiles } from "./open-gate";
import { forEachMatch, MAX_REPORT_BYTES, readCoverageFiles, readReport } from "./read-reports";
import { commitFiles, findCrash, readSteps } from "./read-steps";

const USUAL_COVERAGE = [
  "coverage/lcov.info",
  "lcov.info",
  "coverage.xml",
  "coverage/cobertura-coverage.xml",
  "coverage/clover.xml",
];

export async function runCommand(openGate: OpenGate): Promise<GateRun> {
  const { host, task } = openGate;
  const { listsErrors } = task;
  const { gate, trace, invocations } = task.command;
  const scratch = `/tmp/report-${randomUUID()}`;
  const prepared = await watchSteps({
    command: task.command,
    prepared: prepareCommand({ command: task.command, only: task.only, scratch }),
    files: commitFiles(openGate),
    scratch,
    listsErrors,
  });
  const { toText, unwatched } = prepared;
  await writeFiles(openGate, prepared.files);

  const mayMeasure =
    invocations.some(({ runner }) => runner.mayMeasureCoverage) ||
    trace.commands.some(({ words }) => words.some(({ value }) => looksLike("measuresCoverage", value)));
  const coverageGlobs = task.only ? [] : gate.coverage ? [gate.coverage] : mayMeasure ? USUAL_COVERAGE : [];
  const stale = [
    ...coverageGlobs,
    ...prepared.sources.flatMap(({ path }) => (path && !path.startsWith(scratch) ? [path] : [])),
  ];
  const clearing =
    stale.length > 0 ? `${forEachMatch(stale, `[ ! -e "$file" ] && [ ! -L "$file" ] || rm -f -- "$file"`)}; ` : "";

  const readsOutput = listsErrors || prepared.sources.some(({ path }) => path === null);
  const chunks: string[] = [];
  let size = 0;
  let unfinished = "";
  // Linters print on either stream, and only one stream keeps the order of the steps.
  const joining = listsErrors ? "exec 2>&1; " : "";
  const result = await execIn(openGate, joining + clearing + prepared.run, {
    env: prepared.env,
    onOutput(marked, stream) {
      const text = marked.replace(STEP_MARK, "");
      if (stream === "stdout") size += text.length;
      if (stream === "stdout" && readsOutput && size <= MAX_REPORT_BYTES) chunks.push(marked);
      if (!toText || stream !== "stdout" || size > MAX_REPORT_BYTES) return host.onOutput(gate.name, text);
      const lines = unfinished + text;
      unfinished = lines.slice(lines.lastIndexOf("\n") + 1);
      host.onOutput(gate.name, toText(lines.slice(0, lines.length - unfinished.length)));
    },
  });

  const printed = result.output.replace(STEP_MARK, "");
  const output = toText ? toText(printed) : printed;
  const { exitCode } = result;
  const cannotRun = whyItCannotRun(result, gate);
  if (cannotRun) return { exitCode, output, report: null, cannotRun };
  const stdout = size <= MAX_REPORT_BYTES ? chunks.join("") : null;
  const [report, coverage, results] = await Promise.all([
    readReport(openGate, prepared, stdout?.replace(STEP_MARK, "\n") ?? null),
    readCoverageFiles(openGate, coverageGlobs),
    readSteps(openGate, prepared, { scratch, stdout }),
  ]);
  if (!results) {
    const reason = "The record of its steps in /tmp is gone. Have the gate delete only its own files there.";
    return { exitCode, output, report: null, cannotRun: reason };
  }
  const failures = namesWith(report?.tests, "failed").length;
  const ran = { exitCode, results, failures, unwatched, output, scratch };
  const ending = listsErrors ? accountForErrors({ ...ran, root: openGate.workspace.root }) : accountForSteps(ran);
  if (ending.exitCode !== 0 && looksLike("missingScript", output) && !report?.tests.length) {
    const reason = `\`${gate.run}\` names a script or a module that is not there. Correct it, or have \`setup\` install it.`;
    return { exitCode: ending.exitCode, output, report: null, cannotRun: reason };
  }
  const unexplained = ending.unexplained ?? (await findCrash(openGate, prepared, report));
  return { ...ending, unexplained, output, report, coverage };
}

function whyItCannotRun({ exitCode, stoppedBy }: ExecResult, { run }: Gate): string | undefined {
  if (stoppedBy) return stoppedBy;
  if (exitCode === 127)
    return `A command was not found (exit code 127). Have \`setup\` install it, or correct \`${run}\`.`;
  if (exitCode === 126)
    return `A command is not executable (exit code 126). Commit it as executable, or correct \`${run}\`.`;
  return undefined;
}

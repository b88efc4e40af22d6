import { describeCause } from "@/server/core/check/cause";
import { emptyReport, toSeconds } from "@/server/core/check/check-report";
import { findCause } from "@/server/core/check/find-cause";
import { messageOf } from "@/server/core/errors";
import { redactText } from "@/server/core/secrets/redact-text";
import { checkRepository, readHead } from "@/workers/gates/check-repository";
import { describeCheck } from "@/workers/gates/describe-check";
import { openRepository } from "@/workers/git/open-repository";
import { resolveOrigin } from "@/workers/git/resolve-origin";
import { openWorkspace } from "@/workers/sandbox/workspace/open-workspace";
import { mendCommand } from "../environment/mend-command";
import type { Checked } from "../environment/read-known-project";
import { hasDatabase } from "../instance/check-home";
import { withInterruption } from "../instance/interruption";
import { plain } from "../runs/terminal";

/** `millwright check`. Output streams to standard error, and the verdict goes to standard output. */
export async function check(options: { repo: string; shell?: boolean; json?: boolean }): Promise<void> {
  const startedAt = performance.now();
  let secrets: string[] = [];
  try {
    const { origin } = resolveOrigin(options.repo);
    process.exitCode = await withInterruption(async (_, signal) => {
      const known = hasDatabase()
        ? await (await import("../environment/read-known-project")).readKnownProject(origin)
        : null;
      const checked: Checked = known ?? { repository: await openRepository({ origin }) };
      secrets = Object.values(checked.sandbox?.secrets ?? {});
      if (options.shell) return openShell(checked, secrets, signal);
      const write = (text: string): void => void process.stderr.write(text);
      const report = await checkRepository({ ...checked, signal, write, secrets });
      const verdict = plain(describeCheck(report, (mend) => mendCommand(mend, origin)));
      (options.json ? process.stderr : process.stdout).write(verdict);
      if (options.json) console.log(JSON.stringify(report));
      return report.passed ? 0 : 1;
    });
  } catch (error) {
    const seconds = toSeconds(performance.now() - startedAt);
    if (options.json)
      console.log(JSON.stringify({ ...emptyReport(), error: redactText(messageOf(error), secrets), seconds }));
    throw error;
  }
}

async function openShell(
  { repository, sandbox, head }: Checked,
  secrets: string[],
  signal: AbortSignal,
): Promise<number> {
  const { stdin: input, stdout: output, stderr } = process;
  const { commit, settings } = await (head ?? readHead(repository));
  const onSetupOutput = (text: string): void => void stderr.write(text);
  const workspace = await openWorkspace({
    ...sandbox,
    repository,
    commit,
    settings,
    access: "write",
    signal,
    onSetupOutput,
  });
  try {
    const { step = "setup", output: printed = "" } = workspace.setupFailure ?? {};
    const cause = findCause(redactText(printed, secrets), settings, { step });
    if (cause) stderr.write(`\`${step}\` failed.\n\n${describeCause(cause)}\n\n`);
    stderr.write("This is a gate's sandbox, with no network. Nothing done here is kept. Type exit to leave.\n");
    if (input.isTTY) input.setRawMode(true);
    return await workspace.shell({ input, output, columns: output.columns ?? 80, rows: output.rows ?? 24 });
  } finally {
    if (input.isTTY) input.setRawMode(false);
    await workspace.close();
  }
}

import { baseName } from "@/server/core/ecosystems/paths";
import type { Gate } from "@/server/core/settings/repo-settings";

/** A check that the project's CI runs and no gate does. */
export interface UngatedCheck {
  /** The path of the file that describes it. */
  workflow: string;
  job: string;
  command: string;
  /** A short sentence. */
  reason: string;
}

export function describeUngated({ workflow, job, command, reason }: UngatedCheck): string {
  return `No gate runs \`${command}\`, which CI does (${baseName(workflow)}, ${job}). ${reason}`;
}

/** The checks were listed before a plan could add gates, so those that one of `gates` runs are taken out. */
export function stillUngated(checks: UngatedCheck[] | undefined, gates: Gate[]): UngatedCheck[] {
  const commands = gates.flatMap(({ run = "", cwd }) => (cwd ? `cd ${cwd} && ${run}` : run)).map((run) => ` ${run} `);
  return (checks ?? []).filter(
    ({ command }) => !commands.some((run) => run.endsWith(` ${command} `) || run.includes(` ${command} &&`)),
  );
}

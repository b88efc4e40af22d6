import type { Gate } from "@/server/core/settings/repo-settings";
import { plural } from "@/server/core/text/format";

/** A check that the project's CI runs and no gate does. */
export interface UngatedCheck {
  /** The path of the file that describes it. */
  workflow: string;
  job: string;
  command: string;
  /** A short sentence. */
  reason: string;
}

const MAX_SENTENCES = 10;

export function placeOf({ workflow, job }: UngatedCheck): string {
  return `${workflow.split("/").at(-1)}, ${job}`;
}

/** A sentence for each of the first checks, and one for the rest. */
export function describeUngated(checks: UngatedCheck[]): string[] {
  const more = checks.length - MAX_SENTENCES;
  return [
    ...checks
      .slice(0, MAX_SENTENCES)
      .map((check) => `No gate runs CI's \`${check.command}\` (${placeOf(check)}). ${check.reason}`),
    ...(more > 0 ? [`CI has ${plural(more, "more check")} that no gate runs.`] : []),
  ];
}

/** The checks were listed before a plan could add gates, so those that one of `gates` runs are taken out. */
export function stillUngated(checks: UngatedCheck[] | undefined, gates: Gate[]): UngatedCheck[] {
  const commands = gates.flatMap(({ run = "", cwd }) => (cwd ? `cd ${cwd} && ${run}` : run)).map((run) => ` ${run} `);
  return (checks ?? []).filter(
    ({ command }) => !commands.some((run) => run.endsWith(` ${command} `) || run.includes(` ${command} &&`)),
  );
}

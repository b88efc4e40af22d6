import { describeCause, type Mend } from "@/server/core/check/cause";
import { describeGate, notesOf } from "@/server/core/check/check-notes";
import type { CheckReport } from "@/server/core/check/check-report";
import type { RepoSettings } from "@/server/core/settings/repo-settings";

/** The lines that say what a check is about to run. */
export function describeSettings(settings: RepoSettings, proposed: boolean): string[] {
  const { setup, prepare, packages = [], env, services, image, gates } = settings;
  const parts = {
    image,
    packages: packages.join(", "),
    env: Object.entries(env)
      .map(([name, value]) => `${name}=${value}`)
      .join(" "),
    services: services.map((service) => (typeof service === "string" ? service : service.name)).join(", "),
    setup,
    prepare,
  };
  return [
    ...Object.entries(parts).flatMap(([key, value]) => (value ? `  ${key}: ${value}` : [])),
    ...gates.map(({ name, run, kind }) => `  ${proposed ? "proposed gate" : "gate"} ${name}: ${run ?? kind}`),
  ];
}

/** The verdict, for a terminal. */
export function describeCheck(report: CheckReport, commandFor: (mend: Mend) => string | null): string {
  const { gates, problems, passed } = report;
  const width = Math.max(...gates.map(({ name }) => name.length));
  const rows = gates.map((gate) => `${gate.status.padEnd(8)} ${gate.name.padEnd(width)}  ${describeGate(gate)}`);
  const notes = notesOf(report).map(({ text, cause }) => {
    const command = cause?.mend && commandFor(cause.mend);
    return cause ? `${text}\n\n${describeCause(cause)}${command ? `\n$ ${command}` : ""}` : text;
  });
  if (problems.some(({ kind, cause }) => kind === "cannot-run" && !cause?.mend))
    notes.push("To look around in the sandbox, run `millwright check` with --shell.");
  notes.push(passed ? "The check passed." : "The check failed.");
  return `${["", ...rows].join("\n")}\n\n${notes.join("\n\n")}\n`;
}

import type { CheckedGate, CheckReport } from "@/server/core/check/check-report";
import { listOf } from "@/server/core/gates/judging/judge-run";
import type { RepoSettings } from "@/server/core/settings/repo-settings";
import { plural } from "@/server/core/text/format";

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

function namedTests({ isTest, tests, status }: CheckedGate): string {
  const count = tests ? tests.passed + tests.failed + tests.skipped : 0;
  if (count > 0) return ` (${plural(count, "named test")})`;
  return isTest && status === "passed" ? " (no named tests)" : "";
}

function noteOn({ name, status, redTests, errors }: CheckedGate, { problems }: CheckReport): string[] {
  if (status === "dropped") return [`The proposed gate "${name}" does not pass here, so runs will leave it out.`];
  if (status === "red")
    return [
      `Gate "${name}" has ${plural(errors ?? 0, "error")} on the base. Runs keep it, and fail it only on new ones.`,
    ];
  if (redTests.length === 0 || problems.some(({ gate }) => gate === name)) return [];
  return [`Gate "${name}" has red tests: ${listOf(redTests)}. A run would list them in its plan as already red.`];
}

/** The verdict, for a terminal. */
export function describeCheck(report: CheckReport): string {
  const { gates, problems, passed } = report;
  const width = Math.max(...gates.map(({ name }) => name.length));
  const rows = gates.map(
    (gate) => `${gate.status.padEnd(8)} ${gate.name.padEnd(width)}  ${gate.summary}${namedTests(gate)}`,
  );
  const notes = [...gates.flatMap((gate) => noteOn(gate, report)), ...problems.map(({ message }) => message)];
  if (problems.some(({ kind }) => kind === "cannot-run"))
    notes.push("To look around in the sandbox, run `millwright check` with --shell.");
  notes.push(passed ? "The check passed." : "The check failed.");
  return `${["", ...rows].join("\n")}\n\n${notes.join("\n\n")}\n`;
}

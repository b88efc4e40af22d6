import type { PinRules } from "@/server/core/ecosystems/pin-rules";
import { quote } from "@/server/core/text/quote";
import { PINNABLE } from "@/server/core/toolchains/choose-version";
import type { InstalledVersions } from "@/server/core/toolchains/plan-installs";
import { type Driver, SERVER_FOLDERS } from "./driver";

/** A command whose output `versionsIn` reads. */
export function printVersion({ program, versionArgs, completeness }: PinRules, path = program): string {
  const call = (args: string[]): string => [path, ...args].map(quote).join(" ");
  const check = completeness ? `${call(completeness.args)} >/dev/null 2>&1` : "true";
  return `version=$(${call(versionArgs)} 2>&1) && echo ${program} $(${check} && echo complete || echo partial) $version; :`;
}

export function versionsIn(output: string): InstalledVersions {
  return Object.fromEntries(
    PINNABLE.flatMap(({ program, versionIn }) => {
      const [, state, printed] =
        new RegExp(`^${program} (complete|partial) .*?(\\d+(?:\\.\\d+){1,2}|(?<=")\\d+)`, "m").exec(output) ?? [];
      // Java 8 calls itself 1.8.
      const named = printed && (versionIn(printed) ?? printed);
      const version = named && printed.startsWith(named) ? printed : named;
      return version ? [[program, { version, isComplete: state === "complete" }]] : [];
    }),
  );
}

/** A command whose output `readImageReport` reads. */
export const DESCRIBE_IMAGE = [
  ...PINNABLE.map((tool) => printVersion(tool)),
  `ls $(tr : ' ' <<<"$PATH") ${SERVER_FOLDERS} 2>/dev/null; :`,
].join("\n");

export function readImageReport(report: string): Pick<Driver, "versions" | "has"> {
  const programs = new Set(report.split("\n"));
  return { versions: versionsIn(report), has: (program) => programs.has(program) };
}

import { stripVTControlCharacters } from "node:util";
import { LISTS_AS_WARNINGS } from "@/server/core/ecosystems/tool-rules";
import type { GateOutcome } from "@/server/core/gates/judging/judge-run";
import { MAX_KNOWN_ERRORS } from "@/server/core/gates/judging/known-errors";
import { type CheckError, readErrors } from "@/server/core/gates/reports/read-errors";
import { accountForSteps, type StepResult } from "./account-for-steps";

const COUNTS_WARNINGS = /^--(max-warnings|error-on-warnings?|deny-warnings|warnings|strict)\b/;
/** What a tool prints when it has stopped early, as a compiler does at code that the rest depends on. */
const CUT_SHORT = [
  /diagnostics not shown|too many errors|errors prevented further checking|\(typecheck\)$|^vet: /i,
  /could not compile|fatal error|COMPILATION ERROR|^ninja: build stopped|^g?make.*\*\*\*|\.\. SKIPPED$|^BUILD FAILED/,
  /^Traceback \(most recent call last\)|^panic: |^Node\.js v\d|^Exception in thread |^thread .* panicked at /,
  // TypeScript checks no types while its settings are wrong, a library is missing or any file cannot be parsed.
  /^(\S+\.json\S* (- )?)?error TS\d+: |error TS(100[235]|1109|1110|112[6-8]|113\d|116[01]|1434): /,
];

function errorsOf({ step, exitCode, output }: StepResult, root: string): CheckError[] {
  const isSoftened = step.words.includes(LISTS_AS_WARNINGS);
  if (step.isIgnored || (exitCode === 0 && !isSoftened)) return [];
  const all = readErrors(output ?? "", root);
  const severe = all.filter(({ isWarning }) => !isWarning);
  const countsAll = isSoftened || severe.length === 0 || step.words.some((word) => COUNTS_WARNINGS.test(word));
  return countsAll ? all : severe;
}

/** The errors that a check's steps printed, and why they may not be all that is wrong. */
export function accountForErrors(
  options: Parameters<typeof accountForSteps>[0] & { root: string },
): Pick<GateOutcome, "exitCode" | "errors" | "unexplained" | "ignoredExits"> {
  const { results, unwatched, root } = options;
  const steps = results.map((result) => ({ ...result, errors: errorsOf(result, root) }));
  const errors = steps.flatMap((step) => step.errors);
  const { exitCode, ignoredExits } = accountForSteps(options);
  if (errors.length === 0) return { exitCode, ignoredExits };

  const why = (): string | undefined => {
    if (errors.length > MAX_KNOWN_ERRORS) return `It prints over ${MAX_KNOWN_ERRORS} errors.`;
    if (unwatched[0]) return `There is no telling whether \`${unwatched[0].slice(0, 120)}\` ran all of its checks.`;
    if (options.exitCode !== 0) return `Exit code ${options.exitCode}, which no listed error explains.`;
    for (const { step, exitCode, errors, output } of steps.filter((each) => each.exitCode && !each.step.isIgnored)) {
      const name = `\`${step.words.join(" ").slice(0, 120)}\``;
      if (!errors.some(({ file }) => file)) return `${name} exited with ${exitCode}, which no listed error explains.`;
      const lines = stripVTControlCharacters(output ?? "").split("\n");
      const sign = lines.find((line) => CUT_SHORT.some((pattern) => pattern.test(line)));
      if (sign) return `${name} did not check everything: ${sign.trim().slice(0, 200)}`;
    }
    return undefined;
  };
  return { exitCode: exitCode || 1, ignoredExits, errors: errors.slice(0, MAX_KNOWN_ERRORS), unexplained: why() };
}

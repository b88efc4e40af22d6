import { stripVTControlCharacters } from "node:util";
import { ECOSYSTEMS, looksLike } from "@/server/core/ecosystems";
import type { Diagnosis, FailureSign } from "@/server/core/ecosystems/failure-rules";
import type { RepoSettings } from "@/server/core/settings/repo-settings";
import { shorten } from "@/server/core/text/format";
import type { Cause } from "./cause";
import { COMMON_SIGNS, LIMIT_SIGNS } from "./common-signs";
import { type FailedPart, writeMend } from "./write-mend";

const MAX_LINE = 600;
const LINES_BEFORE = 2;
const LINES_AFTER = 5;
/** A common sign may be harmless, as where a script tries a program. It counts only this near an error or the end. */
const NEAR = 30;

const RULES = ECOSYSTEMS.map(({ failures }) => failures);
const WARNING = /^\W{0,8}(?:npm |gyp |CMake |\S{1,300}:\d+: )?(?:warn(?:ing)?|deprecat\w+)\b|\b\w*Warning: |\bWARN\b/i;
const PASSED_TEST = /^\s*(?:ok \d|[✓✔]|# Subtest: |--- PASS|=== RUN)|\bPASSED\b|\.\.\. ok$/;
const STATED_ERROR = /^\W{0,4}(?:error|fatal)\b|\b(?:error|fatal): /i;
const ANY_ERROR =
  /(?<![\w/-])(?:error|ERR!|fatal|failed|failure|cannot|can't|could not|unable to|not found|no such|denied|refused)(?![\w/-])/i;
/** `runSetup` and `startServices` add these. */
const REFUSAL_NOTE = /^The gateway refused (.+)\. An admin can allow/;
const SERVICE_NOTE = /^The service \S+ did not start\.$/;
/** `installToolchains` starts a line of its own so, and what micromamba printed follows. */
const INSTALL_NOTE =
  /^.*(?: It could not be installed from conda-forge\.| Put micromamba | Unset MILLWRIGHT_CONDA).*$/m;
/** Hosts that serve only those who sign in, so that allowing them would not be enough. */
const PRIVATE_NPM = /^npm\.(pkg\.github\.com|fontawesome\.com)$/;

/** The lines of an output. In `telling`, those that say nothing of a failure are empty. */
interface Lines {
  all: string[];
  telling: string[];
}

type Finding = Partial<Diagnosis> & { at: number };

function readLines(output: string): Lines {
  const all = stripVTControlCharacters(output)
    .split("\n")
    // A progress bar writes over its own line.
    .map((line) => shorten((line.trimEnd().split("\r").at(-1) as string).replace(/[^\P{Cc}\t]/gu, ""), MAX_LINE))
    .filter((line) => line.trim() !== "");
  return { all, telling: all.map((line) => (WARNING.test(line) || PASSED_TEST.test(line) ? "" : line)) };
}

function isFiller(line: string): boolean {
  return REFUSAL_NOTE.test(line) || SERVICE_NOTE.test(line) || RULES.some(({ filler }) => filler?.test(line));
}

/** The line on which a sign's match ends, since a match of several lines leads up to it. */
function findSigns(lines: string[], signs: FailureSign[]): Finding[] {
  const text = lines.join("\n");
  return signs.flatMap(({ pattern, read }) => {
    const match = pattern.exec(text);
    if (!match) return [];
    const at = text.slice(0, match.index + match[0].trimEnd().length).split("\n").length - 1;
    return { ...read(...match.slice(1).filter((group) => group !== undefined)), at };
  });
}

/** Set-up often survives a refusal, as of a tool's telemetry. One that no error names is only a last guess. */
function findRefusal({ all, telling }: Lines, errorAt: number): (Finding & { isNamed: boolean }) | undefined {
  const noteAt = all.findLastIndex((line) => REFUSAL_NOTE.test(line));
  const hosts = REFUSAL_NOTE.exec(all[noteAt] ?? "")?.[1]?.split(", ") ?? [];
  // pip only warns of each refused try, and then says that the package does not exist.
  const beforeError = all.slice(Math.max(errorAt - LINES_BEFORE, 0), errorAt).join("\n");
  const naming = (host: string): number =>
    Math.max(
      telling.findLastIndex(
        (line, at) => at !== noteAt && line.includes(host) && (ANY_ERROR.test(line) || /\b403\b/.test(line)),
      ),
      beforeError.includes(`gateway does not allow ${host}`) ? errorAt : -1,
    );
  const [found] = hosts
    .map((host) => ({ host, at: naming(host) }))
    .toSorted((a, b) => b.at - a.at || hosts.indexOf(b.host) - hosts.indexOf(a.host));
  if (!found) return undefined;
  const { host } = found;
  const at = found.at >= 0 ? found.at : telling.findLastIndex((line) => /\b403\b|gateway does not allow/.test(line));
  return {
    at,
    isNamed: at >= 0,
    explanation: `Set-up tried to reach ${host}, which is not a package registry that the sandbox allows.`,
    lack: PRIVATE_NPM.test(host)
      ? { kind: "add-registry", registry: "npm", url: `https://${host}/` }
      : { kind: "allow-host", host },
  };
}

/** The first error, since later ones tend to follow from it. Failing that, the last line that says anything. */
function findErrorLine({ all, telling }: Lines): number {
  const lines = telling.map((line) => (isFiller(line) ? "" : line));
  const searches = [
    () => lines.findIndex((line) => RULES.some(({ errorLine }) => errorLine?.test(line))),
    () => lines.findIndex((line) => STATED_ERROR.test(line)),
    () => lines.findIndex((line) => looksLike("noTests", line)),
    () => lines.findLastIndex((line) => ANY_ERROR.test(line)),
    () => lines.findLastIndex(Boolean),
  ];
  for (const search of searches) {
    const at = search();
    if (at >= 0) return at;
  }
  return all.length - 1;
}

function diagnose(lines: Lines): Finding {
  const { telling } = lines;
  const [stopped] = findSigns(telling, LIMIT_SIGNS);
  const errorAt = findErrorLine(lines);
  const refusal = findRefusal(lines, errorAt);
  if (stopped || refusal?.isNamed) return stopped ?? (refusal as Finding);
  const isNear = (at: number): boolean => at >= telling.length - NEAR || Math.abs(at - errorAt) <= NEAR;
  const near = telling.map((line, at) => (isNear(at) ? line : ""));
  const found = [
    ...findSigns(
      telling,
      RULES.flatMap(({ signs }) => signs),
    ),
    ...findSigns(near, COMMON_SIGNS),
  ];
  return found.find(({ lack }) => lack) ?? found[0] ?? { ...refusal, at: errorAt };
}

function excerptOf({ all, telling }: Lines, at: number): string {
  const from = Math.max(at - LINES_BEFORE, 0);
  const shown = all
    .slice(from, at + LINES_AFTER + 1)
    .filter((line, index) => from + index === at || (telling[from + index] !== "" && !isFiller(line)));
  return shown.join("\n");
}

/** Reads the whole output of something that failed. Null if it printed nothing. Without `settings` there is no mend. */
export function findCause(output: string, settings?: RepoSettings, part: FailedPart = { step: "setup" }): Cause | null {
  const notInstalled = INSTALL_NOTE.exec(output);
  const own = readLines(output.slice(0, notInstalled?.index));
  const lines = own.all.length > 0 ? own : readLines(output);
  if (lines.all.length === 0) return null;
  const { at, explanation = null, lack } = diagnose(lines);
  const shown = { line: (lines.all[at] as string).trim(), excerpt: excerptOf(lines, at) };
  // Naming a package cannot help where packages could not be installed.
  const isOtherwise = lines === own && lack && lack.kind !== "add-package" && lack.kind !== "use-toolchain";
  if (notInstalled && !isOtherwise) {
    const note = shorten(notInstalled[0], MAX_LINE);
    return shown.line === note
      ? { ...shown, explanation: null, mend: null }
      : { ...shown, explanation: note, mend: null };
  }
  return { ...shown, explanation, mend: lack && settings ? writeMend(lack, settings, part) : null };
}

/** As in "`setup` failed". A service counts as `prepare`, and is named where it was what failed. */
export function describeFailedStep(step: "setup" | "prepare", output: string): { text: string; key: string } {
  const [first = ""] = output.split("\n", 1);
  return SERVICE_NOTE.test(first)
    ? { text: first.slice(0, -1), key: "services" }
    : { text: `\`${step}\` failed`, key: step };
}

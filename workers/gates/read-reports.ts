import { stripVTControlCharacters } from "node:util";
import { inFolder } from "@/server/core/ecosystems/paths";
import { throwIfUnavailable } from "@/server/core/errors";
import type { PreparedCommand } from "@/server/core/gates/commands/prepare-command";
import { withoutPresentTime } from "@/server/core/gates/judging/changing-names";
import { type Coverage, readCoverage } from "@/server/core/gates/reports/read-coverage";
import { readJunit } from "@/server/core/gates/reports/read-junit";
import { readTap } from "@/server/core/gates/reports/read-tap";
import { MISSING, mergeReports, type Report } from "@/server/core/gates/reports/report";
import { quote } from "@/server/core/text/quote";
import { execIn, type OpenGate } from "./open-gate";

export const MAX_REPORT_BYTES = 32 * 1024 * 1024;
const MAX_REPORT_FILES = 2_000;
const TOO_BIG: Report = {
  tests: [],
  problem: `is over ${MAX_REPORT_BYTES / 1024 / 1024} MB or ${MAX_REPORT_FILES} files`,
};

const COMMON_FORMATS = { tap: readTap, junit: readJunit };

/** Shell that runs `action` with `$file` set to each file that the globs match. */
export function forEachMatch(globs: string[], action: string): string {
  const loop = `for glob in ${globs.map(quote).join(" ")}; do for file in $glob; do ${action}; done; done`;
  return `(IFS=; shopt -s globstar nullglob; ${loop})`;
}

/** The texts of the files that match; null if they are too large. */
async function readMatches(openGate: OpenGate, globs: string[]): Promise<string[] | null> {
  const listing = forEachMatch(globs, `[ -f "$file" ] && printf '%s\\0' "$file"`);
  const { output } = await execIn(openGate, listing, { onOutput: undefined });
  const paths = output.split("\0").slice(0, -1);
  if (paths.length > MAX_REPORT_FILES) return null;
  const texts: string[] = [];
  let room = MAX_REPORT_BYTES;
  for (const path of paths) {
    const full = path.startsWith("/") ? path : inFolder(openGate.task.command.folder, path);
    const bytes = await openGate.workspace.readFile(full, room).catch(throwIfUnavailable);
    if (!bytes) return null;
    room -= bytes.length;
    texts.push(new TextDecoder().decode(bytes));
  }
  return texts;
}

/** `stdout` is null if there was too much of it. */
export async function readReport(
  openGate: OpenGate,
  prepared: PreparedCommand,
  stdout: string | null,
): Promise<Report | null> {
  const { root } = openGate.workspace;
  const plain = stdout && stripVTControlCharacters(stdout);
  const reports = await Promise.all(
    prepared.sources.map(async ({ format, path }): Promise<Report> => {
      const texts = path ? await readMatches(openGate, [path]) : plain === null ? null : [plain];
      if (!texts) return prepared.guessing ? MISSING : TOO_BIG;
      // A stray "ok" in some other output is not TAP.
      if (prepared.guessing && format === "tap" && !/^(TAP version \d+|1\.\.\d+)/m.test(plain ?? "")) return MISSING;
      const read = typeof format === "string" ? COMMON_FORMATS[format] : format;
      return texts.length > 0 ? mergeReports(texts.map((text) => read(text, root))) : MISSING;
    }),
  );
  const found = prepared.guessing ? reports.filter(({ problem }) => problem !== MISSING.problem) : reports;
  if (found.length === 0) return null;
  const { tests, problem } = mergeReports(found);
  const now = Date.now();
  return {
    problem,
    tests: tests.map(({ name, detail, ...test }) => ({
      name: withoutPresentTime(name, now),
      ...test,
      ...(detail && { detail: stripVTControlCharacters(detail.slice(0, 16_000)) }),
    })),
  };
}

export async function readCoverageFiles(openGate: OpenGate, globs: string[]): Promise<Coverage | undefined> {
  const texts = globs.length > 0 ? await readMatches(openGate, globs) : null;
  const place = { root: openGate.workspace.root, folder: openGate.task.command.folder };
  const reports = (texts ?? []).map((text) => readCoverage({ text, ...place })).filter((report) => report !== null);
  return reports.length > 0 ? Object.fromEntries(reports.flatMap(Object.entries)) : undefined;
}

import { stripVTControlCharacters } from "node:util";
import { readGoJson } from "@/server/core/ecosystems/go/read-go-json";
import { readJestJson } from "@/server/core/ecosystems/node/read-jest-json";
import type { ReportFormat } from "@/server/core/ecosystems/runners";
import { readCargo } from "@/server/core/ecosystems/rust/read-cargo";
import { inFolder } from "@/server/core/ecosystems/test-paths";
import { throwIfUnavailable } from "@/server/core/errors";
import type { PreparedCommand } from "@/server/core/gates/commands/prepare-command";
import { withoutPresentTime } from "@/server/core/gates/judging/changing-names";
import { type Coverage, readCoverage } from "@/server/core/gates/reports/read-coverage";
import { readJunit } from "@/server/core/gates/reports/read-junit";
import { readTap } from "@/server/core/gates/reports/read-tap";
import { MISSING, mergeReports, type Report } from "@/server/core/gates/reports/test-names";
import { quote } from "@/server/core/text/quote";
import { execIn, type GateWorkspace } from "./gate-run";

export const MAX_REPORT_BYTES = 32 * 1024 * 1024;
const MAX_REPORT_FILES = 2_000;
const TOO_BIG: Report = {
  tests: [],
  problem: `is over ${MAX_REPORT_BYTES / 1024 / 1024} MB or ${MAX_REPORT_FILES} files`,
};

const READERS: Record<ReportFormat, (text: string, root: string) => Report> = {
  tap: readTap,
  junit: readJunit,
  "jest-json": readJestJson,
  "go-json": readGoJson,
  cargo: readCargo,
};

/** Shell that runs `action` with `$file` set to each file that the globs match. */
export function forEachMatch(globs: string[], action: string): string {
  const loop = `for glob in ${globs.map(quote).join(" ")}; do for file in $glob; do ${action}; done; done`;
  return `(IFS=; shopt -s globstar nullglob; ${loop})`;
}

/** The texts of the files that match; null if they are too large. */
async function readMatches(gateWorkspace: GateWorkspace, globs: string[]): Promise<string[] | null> {
  const listing = forEachMatch(globs, `[ -f "$file" ] && printf '%s\\0' "$file"`);
  const { output } = await execIn(gateWorkspace, { command: listing, onOutput: undefined });
  const paths = output.split("\0").slice(0, -1);
  if (paths.length > MAX_REPORT_FILES) return null;
  const texts: string[] = [];
  let room = MAX_REPORT_BYTES;
  for (const path of paths) {
    const full = path.startsWith("/") ? path : inFolder(gateWorkspace.task.command.folder, path);
    const bytes = await gateWorkspace.workspace.readFile(full, room).catch(throwIfUnavailable);
    if (!bytes) return null;
    room -= bytes.length;
    texts.push(new TextDecoder().decode(bytes));
  }
  return texts;
}

/** `stdout` is null if there was too much of it. */
export async function readReport(
  gateWorkspace: GateWorkspace,
  prepared: PreparedCommand,
  stdout: string | null,
): Promise<Report | null> {
  const { root } = gateWorkspace.workspace;
  const plain = stdout && stripVTControlCharacters(stdout);
  const reports = await Promise.all(
    prepared.sources.map(async ({ format, path }): Promise<Report> => {
      const texts = path ? await readMatches(gateWorkspace, [path]) : plain === null ? null : [plain];
      if (!texts) return prepared.guessing ? MISSING : TOO_BIG;
      // A stray "ok" in some other output is not TAP.
      if (prepared.guessing && format === "tap" && !/^(TAP version \d+|1\.\.\d+)/m.test(plain ?? "")) return MISSING;
      return texts.length > 0 ? mergeReports(texts.map((text) => READERS[format](text, root))) : MISSING;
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

export async function readCoverageFiles(gateWorkspace: GateWorkspace, globs: string[]): Promise<Coverage | undefined> {
  const texts = globs.length > 0 ? await readMatches(gateWorkspace, globs) : null;
  const place = { root: gateWorkspace.workspace.root, folder: gateWorkspace.task.command.folder };
  const reports = (texts ?? []).map((text) => readCoverage({ text, ...place })).filter((report) => report !== null);
  return reports.length > 0 ? Object.assign({}, ...reports) : undefined;
}

import type { FileChange } from "@/server/core/changes/file-change";
import { looksLike } from "@/server/core/ecosystems";
import { isLockfile, isManifest } from "@/server/core/ecosystems/manifests";
import { isCodePath } from "@/server/core/ecosystems/sources";
import type { BaseFacts } from "@/server/core/gates/validation";

/** What became of the checkout while a gate ran. */
export interface Writes {
  byGate: Pick<FileChange, "path" | "status">[];
  /** Tracked files that `prepare` had changed before the gate began. */
  byPrepare: string[];
  /** The gate is a linter or a formatter, so the files that it rewrites are those that it checks. */
  formats: boolean;
}

const SNAPSHOT = /(^|\/)__snapshots__\/|\.(snap|snapshot|ambr|golden)$/;
const STYLE_SHEET = /\.(css|scss|less)$/;
/** Reports come as web pages too, and tests may write code as their output. */
const NOT_ALWAYS_SOURCE = /\.html$|^coverage\/|(^|\/)tests?\/(tmp|out|output|actual)\//;
const NAMED_AS_REPORT =
  /(^|[/._-])(reports?|results?|coverage|junit|lcov|stats|timings?|metrics|badges?|logs?|last-?run|tmp|cache)($|[/._-])/i;

function isAlwaysSource(path: string): boolean {
  const isCode =
    (isCodePath(path) || STYLE_SHEET.test(path)) && !NOT_ALWAYS_SOURCE.test(path) && !looksLike("toolOutput", path);
  return isCode || isManifest(path) || SNAPSHOT.test(path);
}

/** A lockfile is no source, since some tools bring it up to date whenever they run. */
function isNeverSource(path: string): boolean {
  return !isAlwaysSource(path) && (NAMED_AS_REPORT.test(path) || looksLike("toolOutput", path) || isLockfile(path));
}

/**
 * The source that was changed under the gate's checks. Where a file's name does not tell, it is a report if the gates
 * rewrite it on the base too. What `prepare` rewrites on the base is generated on every checkout, and is no source.
 */
export function rewrittenSource(
  { byGate, byPrepare, formats }: Writes,
  { written, regenerated }: BaseFacts,
): { byGate: string[]; byPrepare: string[] } {
  const isReport = (path: string): boolean => isNeverSource(path) || (written?.includes(path) ?? !formats);
  return {
    byGate: byGate
      .filter(({ path, status }) =>
        status === "added" ? SNAPSHOT.test(path) : isAlwaysSource(path) || !isReport(path),
      )
      .map(({ path }) => path),
    byPrepare: byPrepare.filter((path) => !isNeverSource(path) && !(regenerated?.includes(path) ?? true)),
  };
}

/** The reports and scratch files among what a gate wrote on the base. */
export function byProducts(writes: Writes): string[] {
  const source = new Set(rewrittenSource(writes, {}).byGate);
  return writes.byGate.map(({ path }) => path).filter((path) => !source.has(path) && !isLockfile(path));
}

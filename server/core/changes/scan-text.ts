import { ECOSYSTEMS } from "@/server/core/ecosystems";
import { isLockfile } from "@/server/core/ecosystems/manifests";
import { baseName, fileMatcher } from "@/server/core/ecosystems/paths";
import { isTestPath } from "@/server/core/ecosystems/sources";
import type { Credential } from "@/server/core/secrets/credentials";
import type { FileChange } from "./file-change";

const isNamedAsGenerated = fileMatcher([
  /(^|\/)(dist|build|vendor|generated|__generated__)\/|[._](gen|generated)\.\w+$|\.svg$/,
  ...ECOSYSTEMS.flatMap(({ output }) => output.generated),
]);

/** Lines added and removed, without tests, lockfiles, generated files and files that only moved. */
export function diffSize(changes: FileChange[], generated: Set<string>): number {
  const counted = changes.filter(
    ({ path }) => !isTestPath(path) && !isLockfile(path) && !isNamedAsGenerated(path) && !generated.has(path),
  );
  const nameOf = ({ path, added, removed }: FileChange): string => `${baseName(path)} ${added + removed}`;
  const [gone, made] = ["deleted", "added"].map(
    (status) => new Set(counted.filter((c) => c.status === status).map(nameOf)),
  );
  return counted
    .filter((change) => !(gone?.has(nameOf(change)) && made?.has(nameOf(change))))
    .reduce((sum, { added, removed }) => sum + added + removed, 0);
}

export function saysGenerated(text: string): boolean {
  return /@generated|generated\b.*\bdo not (edit|modify)/i.test(text.slice(0, 500));
}

/** Where each conflict that git left behind starts. */
export function conflictOffsets(text: string): number[] {
  return /^>{7} /m.test(text) ? Array.from(text.matchAll(/^<{7} /gm), ({ index }) => index) : [];
}

/** Markers in a fixture or a manual. Those of a conflict that the factory met are labelled with a commit. */
export function deliberateConflicts(text: string): number {
  return text.match(/^<{7} (?![0-9a-f]{40})/gm)?.length ?? 0;
}

const PLACEHOLDER =
  /^(my|your|test|dummy|fake)?[-_]?(pass(word|wd)?|secret|token|changeme|postgres|example|x+|\*+)[-_]?(here|\d*)$|^[%#]/i;
const NO_REAL_HOST = /^@([\w-]+|127\.[\d.]+|([\w.-]+\.)?(example\.\w+|test|example|invalid|local(host)?))(?![\w.-])/i;

/** Docs and tests are full of addresses such as `postgres://app:password@localhost`. */
export function isHarmless(text: string, { start, end, kind }: Credential): boolean {
  if (kind !== "password in a URL") return false;
  return PLACEHOLDER.test(text.slice(start, end)) || NO_REAL_HOST.test(text.slice(end, end + 300));
}

export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split("\n").length;
}

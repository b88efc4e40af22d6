import { isDeepStrictEqual } from "node:util";
import { lockedPackages, lockfileFormat } from "./manifests";

/** The three texts of a lockfile that two sides changed. `standing` is the side that was there first. */
export interface LockfileSides {
  path: string;
  base: string;
  standing: string;
  incoming: string;
}

interface PackageChange {
  /** `name@version`. */
  id: string;
  name: string;
  kind: "added" | "removed" | "new-source";
  source: string;
}

function changesOf(path: string, from: string, to: string): PackageChange[] {
  const [before, after] = [lockedPackages(path, from), lockedPackages(path, to)];
  return [...new Map([...(before ?? []), ...(after ?? [])])].flatMap(([id, { name, source }]): PackageChange[] => {
    if (!after?.has(id)) return [{ id, name, source, kind: "removed" }];
    if (!before?.has(id)) return [{ id, name, source, kind: "added" }];
    return before.get(id)?.source === source ? [] : [{ id, name, source, kind: "new-source" }];
  });
}

interface LostChange extends PackageChange {
  side: "standing" | "incoming";
  /** Both sides changed this package. */
  contested: boolean;
}

/** What either side did to a package and `result` does not show. Null where the result cannot be read. */
export function lostChanges({ path, base, standing, incoming }: LockfileSides, result: string): LostChange[] | null {
  const locked = lockedPackages(path, result);
  if (!locked) return null;
  const changes = { standing: changesOf(path, base, standing), incoming: changesOf(path, base, incoming) };
  const names = Object.values(changes).map((each) => new Set(each.map(({ name }) => name)));
  const isLost = ({ id, kind, source }: PackageChange): boolean =>
    kind === "new-source" ? locked.get(id)?.source !== source : locked.has(id) !== (kind === "added");
  const isContested = ({ name }: PackageChange): boolean => names.every((changed) => changed.has(name));
  return (["standing", "incoming"] as const).flatMap((side) =>
    changes[side].filter(isLost).map((change) => ({ ...change, side, contested: isContested(change) })),
  );
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Where the sides disagree the standing one is kept, and `lostChanges` shows whether that mattered. */
function mergeValues(base: unknown, standing: unknown, incoming: unknown): unknown {
  if (isDeepStrictEqual(base, standing)) return incoming;
  if (isDeepStrictEqual(base, incoming) || !isRecord(standing) || !isRecord(incoming)) return standing;
  const before = isRecord(base) ? base : {};
  // The fields of two versions of a package must not be mixed.
  if (new Set([before.version, standing.version, incoming.version]).size === 3) return standing;
  const keys = Object.keys({ ...standing, ...incoming });
  return Object.fromEntries(keys.map((key) => [key, mergeValues(before[key], standing[key], incoming[key])]));
}

/** Git's merge or, where that conflicted, both sides' entries if the format lets them be told apart. */
function mergedText({ path, base, standing, incoming }: LockfileSides, byGit: string): string | null {
  if (byGit !== standing) return byGit;
  const mergeAs = lockfileFormat(path)?.mergeAs;
  if (mergeAs === "lines") {
    const [before, ours, theirs] = [base, standing, incoming].map((text) => new Set(text.match(/.+/g)));
    const lines = new Set([...(ours ?? []), ...(theirs ?? [])]);
    const kept = [...lines].filter((line) => !before?.has(line) || (ours?.has(line) && theirs?.has(line)));
    return `${kept.sort().join("\n")}\n`;
  }
  const texts = [base, standing, incoming];
  if (mergeAs !== "json" || texts.some((text) => !lockedPackages(path, text))) return null;
  const [before, ours, theirs] = texts.map((text) => JSON.parse(text || "{}"));
  const merged = `${JSON.stringify(mergeValues(before, ours, theirs), null, /^[ \t]+/m.exec(standing)?.[0] ?? 2)}\n`;
  return standing.includes("\r\n") ? merged.replaceAll("\n", "\r\n") : merged;
}

/**
 * The texts from which a package manager might write a lockfile with both sides' changes, best first. `byGit` is
 * git's merge, or the standing side where that conflicted. One side alone will do only if the other changed a package,
 * since the loss of any other change would go unseen.
 */
export function startingPoints(sides: LockfileSides, byGit: string): string[] {
  const { path, base, standing, incoming } = sides;
  const texts = [
    mergedText(sides, byGit),
    changesOf(path, base, incoming).length > 0 ? standing : null,
    changesOf(path, base, standing).length > 0 ? incoming : null,
  ];
  return [...new Set(texts.filter((text) => text !== null))];
}

/**
 * The merge for where no package manager can run. It ends in conflict markers that name what it lacks, so that no
 * commit passes until somebody has seen to that. `commit` labels them.
 */
export function mergeOrMark(sides: LockfileSides, byGit: string, commit: string): string {
  const text = mergedText(sides, byGit) ?? sides.standing;
  const lost = lostChanges(sides, text)?.map(({ kind, id }) => `${kind}: ${id}`) ?? [];
  if (lost.length === 0 && text !== sides.standing) return text;
  const advice = "Both sides changed this file. Delete these lines, install, and make again any changes listed here.";
  return [text.trimEnd(), `<<<<<<< ${commit}`, "=======", advice, ...lost, `>>>>>>> ${commit}\n`].join("\n");
}

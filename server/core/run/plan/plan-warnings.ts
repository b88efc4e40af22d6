import { claimMatcher, normaliseClaim, protectedMatcher } from "@/server/core/claims/claims";
import { exclusivePatternsOf, indexFiles, overlap } from "@/server/core/claims/overlap";
import type { Contract } from "./contract";
import type { Schedule } from "./state";

const MAX_WARNINGS = 50;

function importWarnings(issues: readonly Contract[], schedule: Schedule, imports: Record<string, string[]>): string[] {
  const before = new Map<string, Set<string>>();
  for (const key of schedule.order) {
    const earlier = (schedule.after[key] ?? []).flatMap((each) => [each, ...(before.get(each) ?? [])]);
    before.set(key, new Set(earlier));
  }
  const claimants = issues.map(({ key, claims }) => ({ key, covers: claimMatcher(claims) }));
  const owners = new Map<string, string[]>();
  const ownersOf = (path: string): string[] => {
    const keys = owners.get(path) ?? claimants.filter(({ covers }) => covers(path)).map(({ key }) => key);
    owners.set(path, keys);
    return keys;
  };
  const warnings = new Map<string, string>();
  for (const [file, modules] of Object.entries(imports)) {
    for (const user of ownersOf(file)) {
      for (const module of modules) {
        for (const changer of ownersOf(module)) {
          if (changer === user || before.get(user)?.has(changer) || before.get(changer)?.has(user)) continue;
          const warning = `${changer} may change ${module}, which ${file} in ${user} imports, and neither waits for the other.`;
          if (!warnings.has(`${changer} ${user}`)) warnings.set(`${changer} ${user}`, warning);
        }
      }
    }
  }
  return [...warnings.values()];
}

/** What a person should know before signing, though none of it makes the plan invalid. */
export function planWarnings(options: {
  issues: readonly Contract[];
  schedule: Schedule;
  files: readonly string[];
  imports: Record<string, string[]>;
  protectedPaths: readonly string[];
  otherRuns: readonly { title: string; claims: string[] }[];
}): string[] {
  const { issues } = options;
  const isProtected = protectedMatcher(options.protectedPaths);
  const repository = indexFiles(options.files);
  const warnings = issues.flatMap(({ key, claims }) =>
    claims
      .map(normaliseClaim)
      .filter(isProtected)
      .map((claim) => `${key} claims the protected ${claim}. Signing allows that only for a file named exactly.`),
  );
  for (const other of options.otherRuns) {
    const theirs = exclusivePatternsOf(other.claims, repository);
    const shared = issues
      .filter(({ claims }) => overlap(exclusivePatternsOf(claims, repository), theirs))
      .map(({ key }) => key);
    if (shared.length > 0)
      warnings.push(`The unfinished run "${other.title}" claims some of the same files as ${shared.join(", ")}.`);
  }
  return [...warnings, ...importWarnings(issues, options.schedule, options.imports)].slice(0, MAX_WARNINGS);
}

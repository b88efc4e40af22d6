import type { CheckError } from "@/server/core/gates/reports/read-errors";
import { countOf, surplus, tally } from "@/server/core/gates/reports/test-names";
import type { KnownErrors } from "@/server/core/gates/validation";

export const MAX_KNOWN_ERRORS = 5_000;
const MAX_MESSAGE = 120;

function kindOf({ message }: CheckError): string {
  return message.length > MAX_MESSAGE ? `${message.slice(0, MAX_MESSAGE - 30)}…${message.slice(-29)}` : message;
}

export function knownErrorsOf(errors: CheckError[]): KnownErrors {
  return [...groupByFile(errors)].map(([file, each]) => ({ file, messages: each.map(kindOf) }));
}

export function countErrors(known: KnownErrors): number {
  return known.reduce((sum, { messages }) => sum + messages.length, 0);
}

export function describeRedCheck({ gate, errors }: { gate: string; errors: KnownErrors }): string {
  return `Gate "${gate}" has ${countOf(countErrors(errors), "error")} on the base, and fails only on new ones.`;
}

function groupByFile(errors: CheckError[]): Map<string, CheckError[]> {
  const byFile = new Map<string, CheckError[]>();
  for (const error of errors)
    byFile
      .set(error.file, byFile.get(error.file) ?? [])
      .get(error.file)
      ?.push(error);
  return byFile;
}

/**
 * The errors beyond those of the base, and how many are too many. Like errors in one file cannot be told apart, so all
 * of them are listed. A deleted file may have been renamed, so a file that had no errors may take its errors over.
 */
export function newErrors(
  errors: CheckError[],
  known: KnownErrors,
  deleted: string[] = [],
): { count: number; errors: CheckError[] } {
  const now = groupByFile(errors);
  const before = new Map(known.map(({ file, messages }) => [file, messages]));
  // A tool gives paths from the folder that it runs in.
  const vacated = known.filter(({ file }) => !now.has(file) && deleted.some((path) => `/${path}`.endsWith(`/${file}`)));
  const found = { count: 0, errors: [] as CheckError[] };
  for (const [file, each] of now) {
    const kinds = each.map(kindOf);
    const moved = before.has(file) ? -1 : vacated.findIndex(({ messages }) => surplus(kinds, messages).length === 0);
    const allowed = tally((moved >= 0 ? vacated.splice(moved, 1)[0]?.messages : before.get(file)) ?? []);
    const added = new Map([...tally(kinds)].map(([kind, count]) => [kind, count - (allowed.get(kind) ?? 0)]));
    for (const count of added.values()) found.count += Math.max(count, 0);
    found.errors.push(...each.filter((error) => (added.get(kindOf(error)) ?? 0) > 0));
  }
  return found;
}

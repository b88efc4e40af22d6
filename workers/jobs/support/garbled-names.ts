import { must } from "@/server/core/run/lookup";
import { LOG_MARK, REDACTED } from "@/server/core/secrets/marks";
import { redactorOf } from "@/server/platform/log/redact";
import { readFilesHolding } from "@/workers/git/read-files-holding";
import type { Bench } from "./bench";

// A purge takes a secret out of tests' names for good, as 0.1.0 did with every known secret.

function plainlyMarked(name: string): string {
  return name.replace(LOG_MARK, REDACTED);
}

function isGarbled(name: string): boolean {
  return plainlyMarked(name).includes(REDACTED);
}

/** For names that excuse a test: also each name that they may have been. */
export async function withOriginals({ job }: Bench, names: string[]): Promise<string[]> {
  const garbled = names.filter(isGarbled).map(plainlyMarked);
  if (garbled.length === 0) return names;
  const { secrets } = await redactorOf(job.stream);
  return [...names, ...garbled.flatMap((name) => secrets.map((secret) => name.replaceAll(REDACTED, () => secret)))];
}

/** For names that must be seen again. No runner will report one with a mark, unless the code itself has that word. */
export async function withoutGarbled({ job: { run }, repository }: Bench, names: string[]): Promise<string[]> {
  if (!names.some(isGarbled)) return names;
  const files = await readFilesHolding(repository.gitDir, must(run.survey, "survey").base, ["[redacted"]);
  const isInCode = (name: string): boolean => {
    const words = name.match(/\S* ?\[redacted[^\]]*\]/g) ?? [];
    return words.every((each) => files.some((file) => file.includes(each)));
  };
  return names.filter((name) => !isGarbled(name) || isInCode(name));
}

import { LOG_MARK, REDACTED } from "@/server/core/secrets/marks";
import { redactorOf } from "@/server/platform/log/redact";
import { readFilesHolding } from "@/workers/git/read-files-holding";
import type { JobContext } from "@/workers/jobs/context/job-context";

// A purge takes a secret out of tests' names for good, as 0.1.0 did with every known secret.

/** For each name, those that it may have been, going by the code on the run's base. A whole name has only itself. */
async function originalsOf({ job, repository, survey }: JobContext, names: string[]): Promise<string[][]> {
  if (!names.some((name) => name.includes("[redacted"))) return names.map((name) => [name]);
  const { secrets, known } = await redactorOf(job.stream);
  const files = await readFilesHolding(repository.gitDir, survey.base, ["[redacted", ...secrets]);
  const isInCode = (text: string): boolean => files.some((file) => file.includes(text));
  const variables = secrets.filter((secret) => !known.withheld.includes(secret));
  return names.map((name) => {
    const [words] = /\S* ?\[redacted[^\]]*\]/.exec(name) ?? [];
    if (!words || isInCode(words)) return [name];
    const fill = (text: string, secret: string): string =>
      text.replace(LOG_MARK, REDACTED).replaceAll(REDACTED, () => secret);
    // A name may be put together from a list in the code, or from a variable.
    const guesses = [secrets.filter((secret) => isInCode(fill(words, secret))), secrets.filter(isInCode), variables];
    return (guesses.find((each) => each.length > 0) ?? []).map((secret) => fill(name, secret));
  });
}

/** Every name that these may have been. It is for names that excuse a test from passing. */
export async function possibleNames(context: JobContext, names: string[]): Promise<string[]> {
  return (await originalsOf(context, names)).flat();
}

/** Only the names that can be restored for certain. It is for tests that must be seen to pass. */
export async function certainNames(context: JobContext, names: string[]): Promise<string[]> {
  return (await originalsOf(context, names)).filter((each) => each.length === 1).flat();
}

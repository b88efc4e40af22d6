import { z } from "zod";
import { joinName, type Report, type ReportedTest, relativeTo, wholeName } from "@/server/core/gates/reports/report";
import { readObject } from "../read-config";

/** Older versions of jest write whatever a test was given as its title. */
const titleSchema = z
  .unknown()
  .optional()
  .transform((title) => (typeof title === "string" ? title : (JSON.stringify(title) ?? "")));
const testSchema = z.object({
  ancestorTitles: z.array(titleSchema),
  title: titleSchema,
  status: z.string(),
  failureMessages: z.array(z.string().nullable()).nullish(),
  /** jest marks an expected failure itself. vitest's mark is put into `meta` by the reporter that it is given. */
  failing: z.boolean().nullish(),
  meta: z.object({ failsAsExpected: z.unknown().optional() }).nullish(),
});
const fileSchema = z.object({
  name: z.string(),
  status: z.string().optional(),
  message: z.string().nullish(),
  assertionResults: z.array(testSchema),
});

/** What jest's `--json` writes. vitest writes the same, and so does the reporter that mocha is given. */
export function readJestJson(text: string, root: string): Report {
  const { data: files } = z.array(fileSchema).safeParse(readObject(text).testResults);
  if (!files) return { tests: [], problem: "is not the JSON that the runner should have written" };
  const tests = files.flatMap((suite) => {
    const file = relativeTo(root, suite.name);
    const inFile = suite.assertionResults.map(
      ({ ancestorTitles, title, status, failureMessages, failing, meta }): ReportedTest => ({
        name: joinName([...ancestorTitles.filter(Boolean), title]),
        status: status === "passed" || status === "failed" ? status : "skipped",
        file,
        ...(status === "passed" && (failing || meta?.failsAsExpected === true) && { failsAsExpected: true }),
        ...(status === "failed" && { detail: failureMessages?.join("\n") ?? "" }),
      }),
    );
    // jest repeats its tests' failures in the file's message, each under a bullet. vitest puts only the file's own there.
    const hasOwnError = /Test suite failed to run/.test(suite.message ?? "") || /^[^●]+$/.test(suite.message ?? "");
    if (suite.status !== "failed" || (!hasOwnError && inFile.some((test) => test.status === "failed"))) return inFile;
    return [...inFile, { name: wholeName("file", file), status: "failed" as const, file, detail: suite.message ?? "" }];
  });
  return { tests, problem: null };
}
